//! Opens input files. A pipe gives its bytes only once, so they are kept for its later readers.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::base::error::STANDARD_INPUT;
use crate::base::parallel::lock;

pub type ByteStream = Box<dyn Read + Send + Sync>;

static PIPES: Mutex<BTreeMap<PathBuf, Arc<Mutex<KeptPipe>>>> = Mutex::new(BTreeMap::new());

struct KeptPipe {
    pipe: ByteStream,
    /// All that has come so far. The file has no name, so it goes when the process does.
    copy: File,
}

struct PipeReader {
    kept: Arc<Mutex<KeptPipe>>,
    position: u64,
}

impl Read for PipeReader {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut kept = lock(&self.kept);
        kept.copy.seek(SeekFrom::Start(self.position))?;
        let mut count = kept.copy.read(bytes)?;
        if count == 0 {
            count = kept.pipe.read(bytes)?;
            kept.copy.write_all(&bytes[..count])?;
        }
        self.position += count as u64;
        Ok(count)
    }
}

/// Whether `path` names something that this process was given open, whatever lies behind it.
pub fn is_open_stream(path: &Path) -> bool {
    let places = [
        "/dev/stdin",
        "/dev/stdout",
        "/dev/stderr",
        "/dev/fd",
        "/proc/self/fd",
    ];
    places.iter().any(|place| path.starts_with(place))
}

/// The bytes of a file or a pipe, from its start.
pub fn open(path: &Path) -> io::Result<ByteStream> {
    let mut pipes = lock(&PIPES);
    if !pipes.contains_key(path) {
        let pipe: ByteStream = if path == STANDARD_INPUT {
            Box::new(io::stdin())
        } else {
            let file = File::open(path)?;
            // On macOS, all who open /dev/stdin share one position, even in a plain file.
            if path.is_file() && !is_open_stream(path) {
                return Ok(Box::new(file));
            }
            Box::new(file)
        };
        let copy = tempfile::tempfile()?;
        pipes.insert(path.to_owned(), Arc::new(KeptPipe { pipe, copy }.into()));
    }
    Ok(Box::new(PipeReader {
        kept: pipes[path].clone(),
        position: 0,
    }))
}

/// Drops what is kept of a pipe, so that a program can send other data through it next time.
pub fn forget(path: &Path) {
    lock(&PIPES).remove(path);
}
