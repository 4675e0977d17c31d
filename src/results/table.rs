//! CSV tables that grow a line at a time.

use std::path::Path;

use csv::StringRecord;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{Error, Result};

/// The whole records of a table. A last line that a crash cut short is not one of them.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    read_with_headings(path).map(|(records, _)| records)
}

/// The same, with the names of the columns that the file has.
pub fn read_with_headings<T: DeserializeOwned>(path: &Path) -> Result<(Vec<T>, StringRecord)> {
    let bytes = std::fs::read(path).map_err(|cause| Error::in_file(path, cause))?;
    let whole = bytes
        .iter()
        .rposition(|&byte| byte == b'\n')
        .map_or(0, |last| last + 1);
    let mut reader = csv::Reader::from_reader(&bytes[..whole]);
    let records: csv::Result<Vec<T>> = reader.deserialize().collect();
    let table = records.and_then(|records| Ok((records, reader.headers()?.clone())));
    table.map_err(|cause| Error::in_file(path, cause))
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

/// Keeps text from a user's file on one line, and from being a formula in a spreadsheet.
pub fn guard(text: &str) -> String {
    /// What a spreadsheet would evaluate, and the apostrophe that stops it from doing so.
    const NEEDS_GUARD: [char; 5] = ['=', '+', '-', '@', '\''];
    let line = text.replace(char::is_control, " ");
    if line.trim_start().starts_with(NEEDS_GUARD) {
        format!("'{line}")
    } else {
        line
    }
}

/// How every cell of a row is saved: text is guarded, and anything else is left as it is.
pub mod guarded {
    use std::any::Any;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize + Any, S: Serializer>(
        cell: &T,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        match (cell as &dyn Any).downcast_ref::<String>() {
            Some(text) => serializer.serialize_str(&super::guard(text)),
            None => cell.serialize(serializer),
        }
    }

    pub fn deserialize<'de, T: Deserialize<'de> + Any, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        let mut cell = T::deserialize(deserializer)?;
        if let Some(text) = (&mut cell as &mut dyn Any).downcast_mut::<String>()
            && text.starts_with('\'')
        {
            text.remove(0);
        }
        Ok(cell)
    }
}
