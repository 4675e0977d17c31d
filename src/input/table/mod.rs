//! Tables of numbers with named columns, as people, programs and spreadsheets save them.

mod cells;
mod format;
mod header;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use self::cells::{Cells, boolean};
pub use self::cells::{is_gap, is_missing};
pub use self::format::TableFormat;
use self::format::is_index_heading;
use self::header::{TableHeader, is_comment};
use super::text::{Lines, parse, quoted};
use crate::base::error::name_of;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::system::progress::Progress;

/// The columns that `trace` writes.
pub const TRACE_HEADER: &str = "ray,ox,oy,oz,dx,dy,dz,t_min,t_max,primitive,t,u,v,\
    true_primitive,true_t,verdict,cause,severity,margin_ulps,clues";
/// Those that follow for rays which leave a surface.
pub const BOUNCE_HEADER: &str = ",start_primitive,self_hit,leak";
/// And those that follow for a query for crossings.
pub const COUNT_HEADER: &str = ",count,true_count";
/// Every release of `trace` has written at least this many of them.
const FIRST_TRACE_COLUMNS: usize = 17;
const LINES_BETWEEN_REPORTS: u64 = 1 << 16;

/// A table that is read a row at a time. Columns are numbered as in its format.
pub struct InputTable {
    path: PathBuf,
    listener: Listener,
    format: &'static TableFormat,
    header: TableHeader,
    places: Vec<Option<usize>>,
    lines: Lines,
    line: Vec<u8>,
    cells: Cells,
    decimal_mark: Option<u8>,
    progress: Option<Progress>,
}

impl InputTable {
    pub fn open(path: &Path, format: &'static TableFormat, listener: &Listener) -> Result<Self> {
        let open = || {
            let header = TableHeader::find(Lines::open(path)?, format)?;
            let mut lines = Lines::open(path)?;
            let mut line = Vec::new();
            while lines.number() < header.line && lines.read(&mut line)? {}
            let place = |column: &&str| format.find(column, &header.headings);
            let places = format.columns.iter().map(place).collect::<Result<_>>();
            Ok(Self {
                path: path.to_owned(),
                listener: listener.clone(),
                format,
                places: places.map_err(|cause| lines.blame(cause))?,
                cells: Cells::new(header.delimiter),
                header,
                lines,
                line,
                decimal_mark: None,
                progress: None,
            })
        };
        open().map_err(|cause: Error| Error::in_file(path, cause))
    }

    /// For a caller that reads it all at once, and so has no progress of its own to report.
    pub fn show_progress(&mut self) {
        self.progress = Some(Progress::new(&self.listener));
    }

    pub fn headings(&self) -> &[String] {
        &self.header.headings
    }

    pub fn has_header(&self) -> bool {
        self.header.line > 0
    }

    /// The file's name for a column, if it has that column.
    pub fn heading(&self, column: usize) -> Option<&str> {
        Some(&self.header.headings[self.places[column]?])
    }

    pub fn has(&self, column: usize) -> bool {
        self.places[column].is_some()
    }

    pub fn require(&self, columns: impl IntoIterator<Item = usize>) -> Result<()> {
        let Some(absent) = columns.into_iter().find(|&column| !self.has(column)) else {
            return Ok(());
        };
        let name = self.format.columns[absent];
        let needed = self.format.header;
        Err(self.blame(format!("no column `{name}`; the header needs {needed}")))
    }

    /// Whether a column is a data frame's index, which has no name of its own.
    pub fn is_index(&self, column: usize) -> bool {
        self.heading(column).is_some_and(is_index_heading)
    }

    /// Treats a column as if the format did not know it.
    pub fn ignore(&mut self, column: usize) {
        self.places[column] = None;
    }

    /// Tells the user which columns are assumed, and which are ignored.
    pub fn note_columns(&self) {
        let headings = self.headings();
        if !self.has_header() {
            let names = headings.join(",");
            self.note(format!(
                "there is no header, so the columns are taken to be {names}."
            ));
        }
        // A note on every use of our own files would teach people to skip notes.
        let own_header = [TRACE_HEADER, BOUNCE_HEADER].concat();
        let both = headings.iter().zip(own_header.split(','));
        let first_unknown = match both.take_while(|(found, own)| found == own).count() {
            as_in_trace @ FIRST_TRACE_COLUMNS.. => as_in_trace,
            _ => 0,
        };
        let is_own = |place: usize| {
            first_unknown > 0 && COUNT_HEADER.split(',').any(|own| own == headings[place])
        };
        let is_ignored = |&place: &usize| !self.places.contains(&Some(place)) && !is_own(place);
        let ignored = (first_unknown..headings.len()).filter(is_ignored);
        let name = |place: usize| match headings[place].as_str() {
            "" => format!("{} (unnamed)", place + 1),
            heading => quoted(heading.as_bytes()),
        };
        match &ignored.map(name).collect_vec()[..] {
            [] => {}
            [one] => self.note(format!("the column {one} is ignored.")),
            several => self.note(format!("the columns {} are ignored.", several.join(", "))),
        }
    }

    pub fn note(&self, text: impl Display) {
        let place = format!("the {} of {}", self.format.rows, name_of(&self.path));
        self.listener.note(format!("in {place}, {text}"));
    }

    /// Moves to the next row that is neither empty nor a comment. False at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        let width = self.headings().len();
        let unreadable = |cause| Error::in_file(&self.path, cause);
        while self.lines.read(&mut self.line).map_err(unreadable)? {
            if let Some(progress) = &mut self.progress
                && self.lines.number().is_multiple_of(LINES_BETWEEN_REPORTS)
            {
                // A pipe has no length, and so gets no estimate.
                let length = self.path.metadata().map_or(0, |file| file.len());
                let share =
                    Some(self.lines.bytes as f64 / length as f64).filter(|share| share.is_finite());
                progress.report(
                    share.unwrap_or(0.0).min(1.0),
                    format!("Reading the {}", self.format.rows),
                );
            }
            if is_comment(&self.line) {
                continue;
            }
            let outcome = self.cells.split(&self.line, width);
            outcome.map_err(|cause| self.blame(cause))?;
            let count = self.cells.count();
            let filled = self.cells.filled();
            if filled == 0 {
                continue;
            }
            if count < width || filled > width {
                let first = if self.has_header() {
                    "header"
                } else {
                    "first row"
                };
                return Err(self.blame(format!("the row has {count} cells, the {first} {width}")));
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// The text in a column of this row. It is empty if the file lacks the column.
    pub fn cell(&self, column: usize) -> &[u8] {
        self.places[column].map_or(&[], |place| self.cells.get(place))
    }

    pub fn boolean(&self, column: usize) -> Result<bool> {
        boolean(self.cell(column))
            .ok_or_else(|| self.blame_cell(column, "must be 0, 1, true or false"))
    }

    /// How much printing may have changed the number in a column: half a unit of its last decimal.
    pub fn rounding(&self, column: usize) -> f64 {
        let mut parts = self.cell(column).split(|byte| matches!(byte, b'e' | b'E'));
        let digits = parts.next().unwrap_or_default();
        let exponent = parts.next().and_then(parse::<f64>).unwrap_or(0.0);
        let decimals = digits.iter().rev().position(is_decimal_mark);
        decimals.map_or(0.0, |count| 10f64.powf(exponent - count as f64) / 2.0)
    }

    /// The number in a column of this row, which may be infinite or NaN.
    pub fn number(&mut self, column: usize) -> Result<f64> {
        let cell = self.cell(column);
        if cell.is_empty() {
            return Err(self.blame(format!("{} is empty", self.format.columns[column])));
        }
        // Spreadsheets part cells with semicolons where the decimal mark is a comma.
        let mark = cell.iter().copied().find(is_decimal_mark);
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
        Ok(value)
    }

    /// Any number, and NaN for one that is missing, however that is written.
    pub fn number_or_nan(&mut self, column: usize) -> Result<f64> {
        match is_gap(self.cell(column)) {
            true => Ok(f64::NAN),
            false => self.number(column),
        }
    }

    pub fn finite_number(&mut self, column: usize) -> Result<f64> {
        match self.number(column)? {
            value if value.is_finite() => Ok(value),
            _ => Err(self.blame_cell(column, "is not finite")),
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
        let name = self.format.columns[column];
        self.blame(format!("{name} {} {cause}", quoted(self.cell(column))))
    }
}

fn is_decimal_mark(byte: &u8) -> bool {
    matches!(byte, b'.' | b',')
}
