//! Tables of numbers with named columns, as people and spreadsheets save them.

use std::collections::VecDeque;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use csv::ByteRecord;

use super::text::{Lines, Parsed, parse, quoted, words};
use crate::base::{Error, Result};

const DELIMITERS: [u8; 3] = *b",;\t";
/// Lines of titles and comments that may stand above the header.
const MAX_TITLE_LINES: usize = 100;

#[derive(Clone, Copy)]
pub struct InputColumn {
    name: &'static str,
    is_required: bool,
    /// What other programs call it, in lower case and without punctuation.
    other_names: &'static [&'static str],
}

impl InputColumn {
    pub const fn required(name: &'static str) -> Self {
        Self {
            name,
            is_required: true,
            other_names: &[],
        }
    }

    /// A heading that resembles `name` or one of `other_names` is refused, and never ignored.
    pub const fn optional(name: &'static str, other_names: &'static [&'static str]) -> Self {
        Self {
            name,
            is_required: false,
            other_names,
        }
    }

    /// Where the column is among `headings`.
    fn find(&self, headings: &[String]) -> Parsed<Option<usize>> {
        let name = self.name;
        let place = headings.iter().position(|heading| heading == name);
        if place != headings.iter().rposition(|heading| heading == name) {
            return Err(format!("there are two columns `{name}`"));
        }
        let bare = |text: &str| text.replace(|letter: char| !letter.is_alphanumeric(), "");
        let resembles = |heading: &str| {
            let heading = bare(heading);
            let name = bare(name);
            let is_close = heading.starts_with(&name)
                || heading.ends_with(&name)
                || self.other_names.contains(&heading.as_str())
                || (heading.len() <= name.len() + 1
                    && strsim::damerau_levenshtein(&heading, &name) == 1);
            heading == name || (place.is_none() && !self.is_required && is_close)
        };
        let is_near_miss = |heading: &&String| *heading != name && resembles(heading);
        match headings.iter().find(is_near_miss) {
            Some(heading) => Err(format!(
                "unknown column {}; did you mean `{name}`?",
                quoted(heading.as_bytes())
            )),
            None => Ok(place),
        }
    }
}

/// Splits one line at a time, so that a stray quote cannot swallow the rows below it.
struct Cells {
    splitter: csv::Reader<VecDeque<u8>>,
    delimiter: u8,
    record: ByteRecord,
}

impl Cells {
    fn new(delimiter: u8) -> Self {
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

    /// `line` must end in a line feed.
    fn split(&mut self, line: &[u8]) -> Parsed<()> {
        self.splitter.get_mut().extend(line);
        let outcome = self.splitter.read_byte_record(&mut self.record);
        // Only an open quote makes the line feed part of a cell.
        if !matches!(outcome, Ok(true)) || self.record.as_slice().ends_with(b"\n") {
            return Err("a quoted cell does not end on its line".into());
        }
        Ok(())
    }

    fn count(&self) -> usize {
        self.record.len()
    }

    fn get(&self, index: usize) -> &[u8] {
        let cell = self.record[index].trim_ascii();
        // The splitter takes a quote for text if a space comes before it.
        cell.strip_prefix(b"\"")
            .and_then(|rest| rest.strip_suffix(b"\""))
            .unwrap_or(cell)
    }

    /// The number of cells, less the empty ones at the end.
    fn filled(&self) -> usize {
        (0..self.count())
            .rfind(|&index| !self.get(index).is_empty())
            .map_or(0, |last| last + 1)
    }
}

/// A table that is read a row at a time. Columns are numbered as they were given to `open`.
pub struct InputTable {
    path: PathBuf,
    columns: &'static [InputColumn],
    places: Vec<Option<usize>>,
    width: usize,
    lines: Lines,
    line: Vec<u8>,
    cells: Cells,
    decimal_mark: Option<u8>,
}

impl InputTable {
    pub fn open(path: &Path, columns: &'static [InputColumn]) -> Result<Self> {
        let open = || {
            let mut lines = Lines::open(path)?;
            let (cells, headings) = find_header(&mut lines, columns)?;
            let places = place_columns(columns, &headings).map_err(|cause| lines.blame(cause))?;
            let path = path.to_owned();
            let width = cells.filled();
            let line = Vec::new();
            Ok(Self {
                path,
                columns,
                places,
                width,
                lines,
                line,
                cells,
                decimal_mark: None,
            })
        };
        open().map_err(|cause: String| Error::in_file(path, cause))
    }

    /// Moves to the next row that is neither empty nor a comment. False at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        while self
            .lines
            .read(&mut self.line)
            .map_err(|cause| Error::in_file(&self.path, cause))?
        {
            // A row that starts with a spreadsheet's `#DIV/0!` is no comment.
            if words(&self.line).next() == Some(b"#") {
                continue;
            }
            self.line.push(b'\n');
            self.cells
                .split(&self.line)
                .map_err(|cause| self.blame(cause))?;
            let count = self.cells.count();
            let filled = self.cells.filled();
            let width = self.width;
            if filled == 0 {
                continue;
            }
            if count < width || filled > width {
                return Err(self.blame(format!("the row has {count} cells, the header {width}")));
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// The number in a column of this row, which may be infinite or NaN. None if there is no text.
    pub fn number(&mut self, column: usize) -> Result<Option<f64>> {
        let cell = self.cell(column);
        if cell.is_empty() {
            return Ok(None);
        }
        // Spreadsheets part cells with semicolons where the decimal mark is a comma.
        let mark = cell
            .iter()
            .copied()
            .find(|byte| matches!(byte, b'.' | b','));
        let value = match mark {
            Some(b',') if self.cells.delimiter == b';' => {
                String::from_utf8_lossy(cell).replace(',', ".").parse().ok()
            }
            Some(b',') => return Err(self.blame_cell(column, "must have a point for decimals")),
            _ => parse(cell),
        };
        let value = value.ok_or_else(|| self.blame_cell(column, "is not a number"))?;
        if mark.is_some_and(|mark| *self.decimal_mark.get_or_insert(mark) != mark) {
            let cause = "is ambiguous, as the file has numbers with points and with commas";
            return Err(self.blame_cell(column, cause));
        }
        Ok(Some(value))
    }

    pub fn finite_number(&mut self, column: usize) -> Result<f64> {
        match self.number(column)? {
            Some(value) if value.is_finite() => Ok(value),
            Some(_) => Err(self.blame_cell(column, "is not finite")),
            None => Err(self.blame(format!("{} is empty", self.columns[column].name))),
        }
    }

    pub fn line_number(&self) -> u64 {
        self.lines.number()
    }

    /// Blames this row.
    pub fn blame(&self, cause: impl Display) -> Error {
        Error::in_file(&self.path, self.lines.blame(cause))
    }

    /// Blames a cell of this row. `cause` follows its name and its text.
    pub fn blame_cell(&self, column: usize, cause: impl Display) -> Error {
        self.blame(format!(
            "{} {} {cause}",
            self.columns[column].name,
            quoted(self.cell(column))
        ))
    }

    fn cell(&self, column: usize) -> &[u8] {
        self.places[column].map_or(&[], |place| self.cells.get(place))
    }
}

/// The first line that names two of the columns, split by the delimiter with which it does.
fn find_header(lines: &mut Lines, columns: &[InputColumn]) -> Parsed<(Cells, Vec<String>)> {
    let mut line = Vec::new();
    for _ in 0..MAX_TITLE_LINES {
        if !lines.read(&mut line)? {
            break;
        }
        line.push(b'\n');
        for mut cells in DELIMITERS.map(Cells::new) {
            // NumPy writes the header as a comment.
            if cells
                .split(line.strip_prefix(b"#").unwrap_or(&line))
                .is_err()
            {
                continue;
            }
            let heading = |index| {
                String::from_utf8_lossy(cells.get(index))
                    .trim()
                    .to_lowercase()
            };
            let headings: Vec<String> = (0..cells.count()).map(heading).collect();
            let is_named =
                |column: &&InputColumn| headings.iter().any(|heading| heading == column.name);
            if columns.iter().filter(is_named).count() >= 2 {
                return Ok((cells, headings));
            }
        }
    }
    let names = required_names(columns);
    Err(format!(
        "found no header `{names}`, parted by commas, semicolons or tabs"
    ))
}

fn place_columns(columns: &[InputColumn], headings: &[String]) -> Parsed<Vec<Option<usize>>> {
    let place = |column: &InputColumn| match column.find(headings)? {
        None if column.is_required => Err(format!(
            "no column `{}`; the header needs {}",
            column.name,
            required_names(columns)
        )),
        place => Ok(place),
    };
    columns.iter().map(place).collect()
}

fn required_names(columns: &[InputColumn]) -> String {
    let required = columns.iter().filter(|column| column.is_required);
    required
        .map(|column| column.name)
        .collect::<Vec<_>>()
        .join(",")
}
