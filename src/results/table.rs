//! CSV tables that grow a line at a time.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// The whole records of a table. A last line that a crash cut short is not one of them.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let bytes = std::fs::read(path).map_err(|cause| Error::in_file(path, cause))?;
    let whole = bytes
        .iter()
        .rposition(|&byte| byte == b'\n')
        .map_or(0, |last| last + 1);
    csv::Reader::from_reader(&bytes[..whole])
        .deserialize()
        .map(|record| record.map_err(|cause| Error::in_file(path, cause)))
        .collect()
}

/// Records as CSV, below a header line if one is asked for and there is a record.
pub fn encode<T: Serialize>(records: &[T], header: bool) -> std::io::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new()
        .has_headers(header)
        .from_writer(Vec::new());
    records
        .iter()
        .try_for_each(|record| writer.serialize(record))?;
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// Keeps a name from a user's file on one line, and from being a formula in a spreadsheet.
pub mod text_cell {
    use serde::{Deserialize, Deserializer, Serializer};

    /// What a spreadsheet would evaluate, and the apostrophe that stops it from doing so.
    const NEEDS_GUARD: [char; 5] = ['=', '+', '-', '@', '\''];

    pub fn guard(text: &str) -> String {
        let line = text.replace(char::is_control, " ");
        if line.trim_start().starts_with(NEEDS_GUARD) {
            format!("'{line}")
        } else {
            line
        }
    }

    pub fn serialize<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&guard(text))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
        let cell = String::deserialize(deserializer)?;
        Ok(cell.strip_prefix('\'').unwrap_or(&cell).to_owned())
    }
}
