//! Splits a line of a table into its cells.

use std::collections::VecDeque;

use csv::ByteRecord;

use crate::base::Result;
use crate::base::error::invalid;
use crate::input::text::{parse, words};

/// As a delimiter, any run of spaces and tabs.
pub const SPACES: u8 = b' ';
/// In the order in which they are tried.
const DELIMITERS: [u8; 4] = [b';', b',', b'\t', SPACES];
/// What R, pandas, spreadsheets and databases write where a value is missing.
const MISSING: [&str; 7] = ["", "na", "<na>", "n/a", "#n/a", "null", "none"];
/// What C libraries write for NaN.
const NOT_A_NUMBER: [&str; 4] = ["nan", "-nan", "nan(ind)", "-nan(ind)"];

fn is_one_of(words: &[&str], cell: &[u8]) -> bool {
    let is_cell = |word: &&str| cell.eq_ignore_ascii_case(word.as_bytes());
    words.iter().any(is_cell)
}

/// A gap that no calculation wrote: any but NaN.
pub fn is_missing(cell: &[u8]) -> bool {
    is_one_of(&MISSING, cell)
}

/// Whether a cell has no value, however that is written.
pub fn is_gap(cell: &[u8]) -> bool {
    is_missing(cell) || is_one_of(&NOT_A_NUMBER, cell)
}

pub fn boolean(cell: &[u8]) -> Option<bool> {
    match parse::<f64>(cell) {
        Some(number) => (number == 0.0 || number == 1.0).then_some(number == 1.0),
        None => parse(&cell.to_ascii_lowercase()),
    }
}

/// Splits one line at a time, so that a stray quote cannot swallow the rows below it.
pub struct Cells {
    splitter: csv::Reader<VecDeque<u8>>,
    pub delimiter: u8,
    record: ByteRecord,
}

impl Cells {
    pub fn new(delimiter: u8) -> Self {
        let splitter = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(VecDeque::new());
        Self {
            splitter,
            delimiter,
            record: ByteRecord::new(),
        }
    }

    /// `line` split by each delimiter in turn.
    pub fn each_way(line: &[u8]) -> impl Iterator<Item = Self> {
        let ways = DELIMITERS.into_iter().map(Self::new);
        ways.filter_map(|mut cells| cells.split(line, 0).is_ok().then_some(cells))
    }

    /// `line` split by the first delimiter that parts it.
    pub fn of(line: &[u8]) -> Self {
        let parted = Self::each_way(line).find(|cells| cells.count() > 1);
        parted.unwrap_or_else(|| Self {
            record: words(line).collect(),
            ..Self::new(b',')
        })
    }

    /// Splits a line that should have `width` cells.
    pub fn split(&mut self, line: &[u8], width: usize) -> Result<()> {
        if self.delimiter != SPACES {
            return self.split_at_each_delimiter(line);
        }
        self.record.clear();
        self.record.extend(words(line));
        // Spaces may align the cells, or stand one between each two with some cells empty.
        if self.count() < width {
            self.split_at_each_delimiter(line)?;
            if self.count() != width || line.starts_with(b" ") {
                self.record = words(line).collect();
            }
        }
        Ok(())
    }

    fn split_at_each_delimiter(&mut self, line: &[u8]) -> Result<()> {
        self.splitter.get_mut().extend(line);
        self.splitter.get_mut().push_back(b'\n');
        let outcome = self.splitter.read_byte_record(&mut self.record);
        // Only an open quote makes the line feed part of a cell.
        if !matches!(outcome, Ok(true)) || self.record.as_slice().ends_with(b"\n") {
            return Err(invalid!("a quoted cell does not end on its line"));
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.record.len()
    }

    pub fn get(&self, index: usize) -> &[u8] {
        let cell = self.record[index].trim_ascii();
        // The splitter takes a quote for text if a space comes before it.
        cell.strip_prefix(b"\"")
            .and_then(|rest| rest.strip_suffix(b"\""))
            .unwrap_or(cell)
    }

    /// The number of cells, less the empty ones at the end.
    pub fn filled(&self) -> usize {
        (0..self.count())
            .rfind(|&index| !self.get(index).is_empty())
            .map_or(0, |last| last + 1)
    }

    /// The cells as names of columns.
    pub fn headings(&self) -> Vec<String> {
        let texts = (0..self.filled()).map(|index| String::from_utf8_lossy(self.get(index)));
        texts.map(|text| text.trim().to_lowercase()).collect()
    }

    /// Whether this is a row, and no title or header.
    pub fn starts_with_value(&self) -> bool {
        let with_point = || String::from_utf8_lossy(self.get(0)).replace(',', ".");
        self.count() > 0 && (boolean(self.get(0)).is_some() || with_point().parse::<f64>().is_ok())
    }
}
