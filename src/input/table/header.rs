//! Finds where a table's rows begin, what parts their cells, and what their columns are called.

use super::cells::{Cells, SPACES};
use super::format::TableFormat;
use crate::base::Result;
use crate::base::numbers::counted;
use crate::input::text::{Lines, words};

/// Lines of titles and comments that may stand above the header.
const MAX_TITLE_LINES: usize = 100;

pub struct TableHeader {
    pub headings: Vec<String>,
    /// What parts the rows, which need not be what parts the header.
    pub delimiter: u8,
    /// The header's line, or 0 if the file has none and the headings are assumed.
    pub line: u64,
    /// How many of the format's columns it names.
    known: usize,
    /// It starts with a space, which is all that pandas writes there for the name of its index.
    may_hide_index: bool,
}

/// A row that starts with a spreadsheet's `#DIV/0!` is no comment.
pub fn is_comment(line: &[u8]) -> bool {
    words(line).next() == Some(b"#")
}

impl TableHeader {
    /// Reads on past the header, so `lines` is of no use afterwards.
    pub fn find(mut lines: Lines, format: &TableFormat) -> Result<Self> {
        let mut line = Vec::new();
        let mut found: Option<Self> = None;
        let mut headerless = None;
        // The number of words in the last comment, which may be a header with unknown names.
        let mut comment_width = 0;
        for _ in 0..MAX_TITLE_LINES {
            if !lines.read(&mut line)? {
                break;
            }
            if let Some(header) = Self::on(&line, lines.number(), format)
                && found.as_ref().is_none_or(|found| header.replaces(found))
            {
                found = Some(header);
            } else if is_comment(&line) {
                comment_width = Cells::of(&line.trim_ascii_start()[1..]).count();
            } else if let Some(header) = &mut found {
                let row = Cells::of(&line);
                if header.delimiter != SPACES || row.starts_with_value() {
                    header.fit_to(&line, &row);
                    break;
                }
            } else {
                let row = Cells::of(&line);
                headerless.get_or_insert_with(|| Self::assumed(&row, comment_width, format));
            }
        }
        let header = found.map(Ok).or(headerless);
        header.unwrap_or_else(|| Err(format.no_header("")))
    }

    /// The header on this line, if it names two of the columns, or is nothing but one's name.
    fn on(line: &[u8], number: u64, format: &TableFormat) -> Option<Self> {
        let is_indented = line.starts_with(b" ");
        // NumPy writes the header as a comment.
        let line = line.strip_prefix(b"#").unwrap_or(line);
        Cells::each_way(line).find_map(|cells| {
            let delimiter = cells.delimiter;
            let headings = cells.headings();
            let is_named = |column: &&&str| headings.iter().any(|it| format.is_called(column, it));
            let known = format.columns.iter().filter(is_named).count();
            let words = headings.iter().filter(|heading| !heading.is_empty());
            let is_header = matches!((known, words.count()), (2.., _) | (1, 1));
            // A lone word has no delimiter, and is as likely to be a title as a sentence is.
            (is_header && (headings.len() > 1 || delimiter == SPACES)).then_some(Self {
                headings,
                delimiter,
                line: number,
                known,
                may_hide_index: is_indented && delimiter == SPACES,
            })
        })
    }

    /// A sentence can look like a header with spaces, so a better line below it takes its place.
    fn replaces(&self, earlier: &Self) -> bool {
        earlier.delimiter == SPACES && (self.delimiter != SPACES || self.known >= earlier.known)
    }

    /// Takes from the first row what the header does not show.
    fn fit_to(&mut self, line: &[u8], row: &Cells) {
        // NumPy writes the header as it was typed, whatever parts the rows.
        if row.count() > 1 && (self.delimiter == SPACES || !line.contains(&self.delimiter)) {
            self.delimiter = row.delimiter;
        }
        let with_index = self.headings.len() + 1;
        let is_from_pandas = self.may_hide_index
            && !line.starts_with(b" ")
            && line.split(|&byte| byte == SPACES).count() == with_index
            && line.first().is_some_and(u8::is_ascii_digit);
        // R writes no heading at all for its index, but puts each value of it in quotes.
        let is_from_r = line.starts_with(b"\"")
            && row.filled() == with_index
            && row.get(0).iter().all(u8::is_ascii_digit);
        if is_from_pandas || is_from_r {
            self.headings.insert(0, String::new());
        }
    }

    /// The header of a file that begins with `row`.
    fn assumed(row: &Cells, comment_width: usize, format: &TableFormat) -> Result<Self> {
        if !row.starts_with_value() {
            return Err(format.no_header(""));
        }
        let counts_up = (0..row.count()).all(|at| row.get(at) == at.to_string().as_bytes());
        if counts_up && row.count() > 3 {
            let why = ", only the column numbers that pandas writes; name the columns";
            return Err(format.no_header(why));
        }
        let fits = |names: &&&[&str]| (row.filled()..=row.count()).contains(&names.len());
        match format.headerless.iter().find(fits) {
            Some(names) if names.len() != comment_width => Ok(Self {
                headings: names.iter().map(|&name| name.into()).collect(),
                delimiter: row.delimiter,
                line: 0,
                known: names.len(),
                may_hide_index: false,
            }),
            Some(_) => Err(format.no_header(
". The comment above the rows may be a header with other names; change or remove it")),
            None => Err(format.no_header(&format!(", and without one it is not clear what rows of {} hold; add one", counted(row.filled() as u64, "number")))),
        }
    }
}
