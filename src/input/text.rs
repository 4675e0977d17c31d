//! Lines and numbers of text files, for every reader of meshes and tables.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::str::FromStr;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::base::error::invalid;
use crate::base::stop::stop_point;
use crate::base::{Error, Result};
use crate::system::pipes::{self, ByteStream};

/// Bounds what a file that is not text can make us buffer.
pub const MAX_LINE_BYTES: usize = 16 << 20;
const MAX_SOURCE_BYTES: u64 = 32 << 20;

/// The only place where text is decoded. A byte-order mark is honoured and dropped. Without one the
/// bytes pass unchanged, since names need not be UTF-8 and a PLY file's body need not be text.
fn decode<R: Read>(source: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source)
}

/// All of `source` as text. Bytes that are not UTF-8 are replaced.
pub fn whole_text(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    decode(source)
        .read_to_end(&mut bytes)
        .map_err(Error::input)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// An experiment or a kernel. Their parsers take neither a lone CR as the end of a line, nor NUL.
pub fn read_source(path: &Path) -> Result<String> {
    let read = || {
        let file = pipes::open(path).map_err(Error::input)?;
        let mut start = file.take(MAX_SOURCE_BYTES + 1);
        let text = whole_text(&mut start)?;
        if start.limit() == 0 {
            return Err(invalid!(
                "it is longer than the limit of {} MiB",
                MAX_SOURCE_BYTES >> 20
            ));
        }
        Ok(text
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\0', "\u{fffd}"))
    };
    read().map_err(|cause: Error| Error::in_file(path, cause))
}

/// Lines that end in LF, CRLF or CR.
pub struct Lines {
    source: BufReader<DecodeReaderBytes<ByteStream, Vec<u8>>>,
    number: u64,
    /// About how many bytes the lines so far have had.
    pub bytes: u64,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        let file = pipes::open(path).map_err(Error::input)?;
        let source = BufReader::with_capacity(1 << 16, decode(file));
        Ok(Self {
            source,
            number: 0,
            bytes: 0,
        })
    }

    /// Replaces `line` with the next one that is not blank. False at the end of the file.
    pub fn read(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        line.clear();
        while self.append(line)? {
            if !line.trim_ascii_start().is_empty() {
                return Ok(true);
            }
            line.clear();
        }
        Ok(false)
    }

    /// Adds the next line, without its ending, to `line`. False at the end of the file.
    pub fn append(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        stop_point();
        let start = line.len();
        loop {
            let bytes = self.peek()?;
            let end = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.unwrap_or(bytes.len());
            line.extend_from_slice(&bytes[..length]);
            let is_carriage_return = bytes.get(length) == Some(&b'\r');
            self.source.consume(length + usize::from(end.is_some()));
            if is_carriage_return && self.peek()?.starts_with(b"\n") {
                self.source.consume(1);
            }
            if line.len() > MAX_LINE_BYTES {
                let number = self.number + 1;
                let most = MAX_LINE_BYTES >> 20;
                return Err(invalid!(
                    "line {number}: longer than the limit of {most} MiB"
                ));
            }
            if end.is_some() || length == 0 {
                let found = end.is_some() || line.len() > start;
                self.number += u64::from(found);
                self.bytes += (line.len() - start) as u64 + 1;
                return Ok(found);
            }
        }
    }

    /// The bytes after the last line read, for a binary body below a text header.
    pub fn rest(&mut self) -> &mut impl Read {
        &mut self.source
    }

    /// The number of the last line read, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Blames the last line read.
    pub fn blame(&self, cause: impl Display) -> Error {
        invalid!("line {}: {cause}", self.number)
    }

    fn peek(&mut self) -> Result<&[u8]> {
        self.source.fill_buf().map_err(Error::input)
    }
}

pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}

pub fn parse<T: FromStr>(word: &[u8]) -> Option<T> {
    std::str::from_utf8(word).ok()?.parse().ok()
}

/// Any number, infinite ones and NaN included.
pub fn number(word: &[u8]) -> Result<f64> {
    parse(word).ok_or_else(|| {
        let hint = if word.contains(&b',') {
            "; write decimals with a point"
        } else {
            ""
        };
        invalid!("{} is not a number{hint}", quoted(word))
    })
}

/// Text from a file, made short and printable for a message.
pub fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 60;
    let start = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    let ellipsis = if text.len() > SHOWN { "…" } else { "" };
    format!(
        "`{}{ellipsis}`",
        start.replace(char::is_control, "\u{fffd}")
    )
}
