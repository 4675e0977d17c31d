//! The columns that a kind of table has, and how each is found among a file's headings.

use crate::base::Result;
use crate::base::error::invalid;
use crate::input::text::quoted;

/// What pandas calls its index: nothing, or the second name once it has been read and saved again.
pub fn is_index_heading(heading: &str) -> bool {
    matches!(heading, "" | "unnamed: 0")
}

pub struct TableFormat {
    /// What the rows are, for messages.
    pub rows: &'static str,
    pub columns: &'static [InputColumn],
    /// The columns of a file without a header, for each number of them that leaves no doubt.
    pub headerless: &'static [&'static [&'static str]],
    /// The usual header in backticks, for messages.
    pub header: &'static str,
}

#[derive(Clone, Copy)]
pub struct InputColumn {
    pub name: &'static str,
    kind: ColumnKind,
}

#[derive(Clone, Copy)]
enum ColumnKind {
    /// Found under its own name, or else under one of these.
    Named(&'static [&'static str]),
    /// Found under its own name, or else as a data frame's index.
    RowNumber,
    /// It has a default, so to overlook it would give wrong results in silence. The function knows
    /// what other programs call it, in lower case and without punctuation.
    Defaulted(fn(&str) -> bool),
}

impl InputColumn {
    pub const fn named(name: &'static str) -> Self {
        Self::also_called(name, &[])
    }

    pub const fn also_called(name: &'static str, others: &'static [&'static str]) -> Self {
        Self {
            name,
            kind: ColumnKind::Named(others),
        }
    }

    pub const fn row_number(name: &'static str) -> Self {
        Self {
            name,
            kind: ColumnKind::RowNumber,
        }
    }

    /// A heading that resembles `name`, or `is_likely` to mean it, is refused and never ignored.
    pub const fn defaulted(name: &'static str, is_likely: fn(&str) -> bool) -> Self {
        Self {
            name,
            kind: ColumnKind::Defaulted(is_likely),
        }
    }

    pub(super) fn is_called(&self, heading: &str) -> bool {
        heading == self.name
            || matches!(self.kind, ColumnKind::Named(others) if others.contains(&heading))
    }

    /// Whether `heading` may be meant for this column, which is at `place` under its own name.
    fn is_near_miss(&self, heading: &str, place: Option<usize>) -> bool {
        let ColumnKind::Defaulted(is_likely) = self.kind else {
            return false;
        };
        let bare = |text: &str| text.replace(|letter: char| !letter.is_alphanumeric(), "");
        let (given, name) = (bare(heading), bare(self.name));
        let is_close = given.starts_with(&name)
            || given.ends_with(&name)
            || is_likely(&given)
            || (given.len() <= name.len() + 1 && strsim::damerau_levenshtein(&given, &name) == 1);
        heading != self.name && (given == name || (place.is_none() && is_close))
    }

    /// Where the column is among `headings`.
    pub(super) fn find(&self, headings: &[String]) -> Result<Option<usize>> {
        let name = self.name;
        let place = headings.iter().position(|heading| heading == name);
        if place != headings.iter().rposition(|heading| heading == name) {
            return Err(invalid!("there are two columns `{name}`"));
        }
        if let Some(heading) = headings
            .iter()
            .find(|heading| self.is_near_miss(heading, place))
        {
            return Err(invalid!(
                "unknown column {}; did you mean `{name}`? If not, give it a name less like that one",
                quoted(heading.as_bytes())
            ));
        }
        Ok(place.or_else(|| match self.kind {
            ColumnKind::RowNumber => {
                // Each round through pandas adds a new index before the old one.
                let is_index = |heading: &&String| is_index_heading(heading);
                let index = headings.iter().take_while(is_index).count().checked_sub(1);
                // A column such as `ray_id` is more likely than the index to hold the numbers.
                let is_rival = |heading: &String| {
                    heading.contains(name) || ["id", "idx", "index"].contains(&heading.as_str())
                };
                index.filter(|_| !headings.iter().any(is_rival))
            }
            _ => headings.iter().position(|heading| self.is_called(heading)),
        }))
    }
}
