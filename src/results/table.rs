//! CSV tables that grow a line at a time, and keep the columns that their user adds.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use csv::{ByteRecord, StringRecord};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::{Error, Result};
use crate::system::files::write_bytes;

/// A table as it stands in its file. Its user may have moved columns there, and added some.
pub struct SavedTable<T> {
    headings: StringRecord,
    pub lines: Vec<SavedLine<T>>,
}

pub struct SavedLine<T> {
    pub record: T,
    /// As they were read. A line that is new has none.
    cells: StringRecord,
}

/// The whole records of a table.
pub fn read<T: Serialize + DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    read_with_headings(path).map(|(records, _)| records)
}

/// The same, with the names of the columns that the file has.
pub fn read_with_headings<T: Serialize + DeserializeOwned>(
    path: &Path,
) -> Result<(Vec<T>, StringRecord)> {
    let SavedTable { headings, lines } = SavedTable::read(path)?;
    Ok((
        lines.into_iter().map(|line| line.record).collect(),
        headings,
    ))
}

impl<T: Serialize + DeserializeOwned> SavedTable<T> {
    /// A last line that a crash cut short is left out.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|cause| Error::in_file(path, cause))?;
        Self::parse(&bytes).map_err(|cause| Error::in_file(path, cause))
    }

    /// The same, but a file that is not there is an empty table.
    pub fn read_if_any(path: &Path) -> Result<Self> {
        match path.exists() {
            true => Self::read(path),
            false => Ok(Self::under(StringRecord::new())),
        }
    }

    fn under(headings: StringRecord) -> Self {
        let lines = Vec::new();
        Self { headings, lines }
    }

    fn parse(bytes: &[u8]) -> csv::Result<Self> {
        if !bytes.contains(&b'\n') {
            return Ok(Self::under(StringRecord::new()));
        }
        let mut reader = csv::Reader::from_reader(bytes);
        let mut table = Self::under(reader.headers()?.clone());
        let mut lines = Vec::from_iter(reader.records().map(|cells| {
            let cells = cells?;
            let record = cells.deserialize(Some(&table.headings))?;
            Ok(SavedLine { record, cells })
        }));
        // Some spreadsheets do not end the last line. We never write a user's cells in a new line, so
        // one that has them is whole.
        let is_torn =
            |line: &mut csv::Result<_>| !matches!(line, Ok(line) if table.is_annotated(line));
        if !bytes.ends_with(b"\n") {
            lines.pop_if(is_torn);
        }
        table.lines = lines.into_iter().collect::<csv::Result<_>>()?;
        Ok(table)
    }

    /// Whether a user has written in a column of their own on this line.
    pub fn is_annotated(&self, line: &SavedLine<T>) -> bool {
        let ours = named_cells(&[&line.record]).unwrap_or_default();
        let is_ours = |heading: &str| {
            ours[..]
                .first()
                .is_some_and(|names| place_of(heading.as_bytes(), names).is_some())
        };
        let mut cells = self.headings.iter().zip(&line.cells);
        cells.any(|(heading, cell)| !cell.is_empty() && !is_ours(heading))
    }

    /// Replaces the file. Columns keep their places, and any of ours that it lacked come last.
    pub fn write(&self, path: &Path) -> Result<()> {
        write_bytes(path, &self.encode(true).map_err(Error::writing(path))?)
    }

    fn encode(&self, with_header: bool) -> std::io::Result<Vec<u8>> {
        let records = Vec::from_iter(self.lines.iter().map(|line| &line.record));
        let mut ours = named_cells(&records)?.into_iter();
        let names = ours.next().unwrap_or_default();
        let mut headings = self.headings.as_byte_record().clone();
        let lacking = names
            .iter()
            .filter(|name| place_of(name, self.headings.as_byte_record()).is_none());
        headings.extend(lacking);
        let places = Vec::from_iter(headings.iter().map(|heading| place_of(heading, &names)));

        let mut writer = csv::Writer::from_writer(Vec::new());
        if with_header && !headings.is_empty() {
            writer.write_record(&headings)?;
        }
        for (line, ours) in self.lines.iter().zip(ours) {
            writer.write_record(
                places
                    .iter()
                    .enumerate()
                    .map(|(column, place)| match place {
                        Some(place) => &ours[*place],
                        None => line.cells.get(column).unwrap_or_default().as_bytes(),
                    }),
            )?;
        }
        writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

/// Adds lines to the end of a table, under the headings that its file has.
pub fn append<T: Serialize + DeserializeOwned + Clone>(path: &Path, records: &[T]) -> Result<()> {
    let Some(first) = records.first() else {
        return Ok(());
    };
    let lines = || {
        records.iter().map(|record| SavedLine {
            record: record.clone(),
            cells: StringRecord::new(),
        })
    };
    let append_if_room = || -> std::io::Result<bool> {
        // Windows gives fewer rights to a file that is open only for appending.
        let mut file = File::options().read(true).write(true).open(path)?;
        let mut table = SavedTable::under(csv::Reader::from_reader(&file).headers()?.clone());
        let has_column = |name| place_of(name, table.headings.as_byte_record()).is_some();
        if !named_cells(&[first])?[0].iter().all(has_column) {
            return Ok(false);
        }
        table.lines.extend(lines());
        file.seek(SeekFrom::End(0))?;
        file.write_all(&table.encode(false)?)?;
        file.sync_data().map(|()| true)
    };
    if append_if_room().map_err(Error::writing(path))? {
        return Ok(());
    }
    let mut table = SavedTable::read(path)?;
    table.lines.extend(lines());
    table.write(path)
}

/// The names of our columns, and then each record's cells. With no record it is empty.
fn named_cells<T: Serialize>(records: &[T]) -> std::io::Result<Vec<ByteRecord>> {
    let bytes = encode(records, true)?;
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(&bytes[..]);
    Ok(reader.byte_records().collect::<csv::Result<_>>()?)
}

fn place_of(name: &[u8], names: &ByteRecord) -> Option<usize> {
    names.iter().position(|other| other == name)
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

/// How every cell of a row is saved: text is guarded, and anything else is left as it is.
pub mod guarded {
    use std::any::Any;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::base::saved_word::{guard, unguard};

    pub fn serialize<T: Serialize + Any, S: Serializer>(
        cell: &T,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        match (cell as &dyn Any).downcast_ref::<String>() {
            Some(text) => serializer.serialize_str(&guard(text)),
            None => cell.serialize(serializer),
        }
    }

    pub fn deserialize<'de, T: Deserialize<'de> + Any, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        let mut cell = T::deserialize(deserializer)?;
        if let Some(text) = (&mut cell as &mut dyn Any).downcast_mut::<String>() {
            *text = unguard(text).into();
        }
        Ok(cell)
    }
}
