//! The columns that a kind of table has, and how each is found among a file's headings.

use itertools::Itertools;

use crate::base::error::invalid;
use crate::base::{Error, Result};

/// The column that numbers the rows. A data frame's index may stand in for it.
const ROW_NUMBER: &str = "ray";

/// What pandas calls its index: nothing, or the second name once it has been read and saved again.
pub fn is_index_heading(heading: &str) -> bool {
    matches!(heading, "" | "unnamed: 0")
}

pub struct TableFormat {
    /// What the rows are, for messages.
    pub rows: &'static str,
    pub columns: &'static [&'static str],
    /// A column, and the headings that it is found under if its own is absent.
    pub synonyms: &'static [(&'static str, &'static [&'static str])],
    /// The columns of a file without a header, for each number of them that leaves no doubt.
    pub headerless: &'static [&'static [&'static str]],
    /// The usual header in backticks, for messages.
    pub header: &'static str,
}

impl TableFormat {
    pub(super) fn is_called(&self, column: &str, heading: &str) -> bool {
        let is_synonym =
            |&(of, others): &(&str, &[&str])| of == column && others.contains(&heading);
        heading == column || self.synonyms.iter().any(is_synonym)
    }

    /// Where a column is among `headings`.
    pub(super) fn find(&self, column: &str, headings: &[String]) -> Result<Option<usize>> {
        let places = headings.iter().positions(|heading| heading == column);
        match places.at_most_one() {
            Err(_) => Err(invalid!("there are two columns `{column}`")),
            Ok(None) if column == ROW_NUMBER => Ok(index_among(headings)),
            Ok(None) => Ok(headings.iter().position(|it| self.is_called(column, it))),
            Ok(place) => Ok(place),
        }
    }

    /// `why` ends the sentence.
    pub(super) fn no_header(&self, why: &str) -> Error {
        invalid!("found no header {}{why}", self.header)
    }
}

fn index_among(headings: &[String]) -> Option<usize> {
    // Each round through pandas adds a new index before the old one.
    let indices = headings.iter().take_while(|it| is_index_heading(it));
    // A column such as `ray_id` is more likely than the index to hold the numbers.
    let is_rival = |heading: &String| {
        heading.contains(ROW_NUMBER) || ["id", "idx", "index"].contains(&heading.as_str())
    };
    let oldest = indices.count().checked_sub(1);
    oldest.filter(|_| !headings.iter().any(is_rival))
}
