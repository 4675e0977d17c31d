//! Reads TOML tables whose keys must all be known, and says on which line a mistake is.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::axes::{Axes, Axis};
use crate::base::error::{invalid, unknown_word};
use crate::base::words::Vocabulary;
use crate::base::{Error, Result};
use crate::input::values::split;

pub fn root_table(text: &str) -> TomlResult<DeTable<'_>> {
    let root = DeTable::parse(text).map_err(|error| {
        let TomlFault(span, cause) = error.into();
        match cause.contains("float") || cause.contains("integer") {
            true => TomlFault(span, cause + "; a range, a list or `64k` goes in quotes"),
            false => TomlFault(span, cause),
        }
    })?;
    match root.get_ref().is_empty() {
        true => Err(TomlFault(0..0, "the file is empty".into())),
        false => Ok(root.into_inner()),
    }
}

/// What is wrong, and where in the text.
pub struct TomlFault(pub Range<usize>, pub String);
pub type TomlResult<T> = std::result::Result<T, TomlFault>;
pub type TomlValue<'a> = Spanned<DeValue<'a>>;

impl TomlFault {
    /// `text` is that of the file at `path`.
    pub fn in_file(self, path: &Path, text: &str) -> Error {
        let Self(span, cause) = self;
        let before = text.bytes().take(span.start);
        let line = 1 + before.filter(|&byte| byte == b'\n').count();
        Error::in_file(path, format!("line {line}: {cause}"))
    }
}

impl From<toml::de::Error> for TomlFault {
    fn from(error: toml::de::Error) -> Self {
        Self(error.span().unwrap_or_default(), error.message().into())
    }
}

pub fn deserialize<'a, T: Deserialize<'a>>(item: &TomlValue<'a>) -> TomlResult<T> {
    Ok(T::deserialize(ValueDeserializer::from(item.clone()))?)
}

pub fn blame<T>(item: &Spanned<T>, cause: impl ToString) -> TomlFault {
    TomlFault(item.span(), cause.to_string())
}

/// A table whose keys are all known. `ray-count`, as its flag is spelt, is `ray_count` too.
pub struct KnownKeys<'a> {
    entries: HashMap<String, &'a TomlValue<'a>>,
    folder: &'a Path,
}

impl<'a> KnownKeys<'a> {
    /// With a `folder` for its paths, the table may also set axes.
    pub fn of(table: &'a DeTable<'a>, own: &[&str], folder: Option<&'a Path>) -> TomlResult<Self> {
        let known = [own, folder.map_or(&[], |_| Axis::WORDS)].concat();
        let mut entries = HashMap::new();
        for (key, item) in table {
            let word = key.get_ref().replace('-', "_");
            if !known.contains(&word.as_str()) {
                return Err(blame(key, unknown_word("key", key.get_ref(), &known)));
            }
            if entries.insert(word.clone(), item).is_some() {
                return Err(blame(key, format!("`{word}` is given twice")));
            }
        }
        Ok(Self {
            entries,
            folder: folder.unwrap_or(Path::new("")),
        })
    }

    pub fn item(&self, key: &str) -> Option<&'a TomlValue<'a>> {
        self.entries.get(key).copied()
    }

    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> TomlResult<Option<T>> {
        self.checked(key, Ok::<T, String>)
    }

    pub fn checked<T: Deserialize<'a>, U, E: ToString>(
        &self,
        key: &str,
        check: impl Fn(T) -> std::result::Result<U, E>,
    ) -> TomlResult<Option<U>> {
        let read = |item| check(deserialize(item)?).map_err(|cause| blame(item, cause));
        self.item(key).map(read).transpose()
    }

    pub fn tables(&self, key: &str) -> TomlResult<Vec<(&'a TomlValue<'a>, &'a DeTable<'a>)>> {
        let Some(item) = self.item(key) else {
            return Ok(Vec::new());
        };
        let table = |item: &'a TomlValue<'a>| Some((item, item.get_ref().as_table()?));
        let items = item.get_ref().as_array();
        let tables = items.and_then(|items| items.iter().map(table).collect());
        tables.ok_or_else(|| {
            blame(
                item,
                format!("write each {key} as a table, under `[[{key}]]`"),
            )
        })
    }

    pub fn axes(&self, base: &Axes) -> TomlResult<Axes> {
        let mut axes = base.clone();
        for &axis in Axis::ALL {
            self.texts(axis.word(), |texts| axes.set(axis, texts, self.folder))?;
        }
        Ok(axes)
    }

    /// Gives `read` the values of a key, as they would be typed on the command line.
    fn texts<T>(
        &self,
        key: &str,
        read: impl FnOnce(&[&str]) -> Result<T>,
    ) -> TomlResult<Option<T>> {
        let Some(item) = self.item(key) else {
            return Ok(None);
        };
        let texts = match item.get_ref() {
            DeValue::Array(items) => items.iter().map(|item| scalar(item.get_ref())).collect(),
            DeValue::String(list) => Ok(split(list, self.folder)),
            other => scalar(other).map(|text| vec![text]),
        };
        let value = texts.and_then(|texts: Vec<&str>| read(&texts)).map(Some);
        value.map_err(|cause| blame(item, format!("{key}: {cause}")))
    }

    /// A number or a text, read as it would be on the command line. An array is joined by commas.
    pub fn typed<T>(&self, key: &str, parse: fn(&str) -> Result<T>) -> TomlResult<Option<T>> {
        self.texts(key, |texts| parse(&texts.join(",")))
    }
}

fn scalar<'a>(value: &'a DeValue) -> Result<&'a str> {
    match value {
        DeValue::String(text) => Ok(text),
        DeValue::Integer(integer) if integer.radix() == 10 => Ok(integer.as_str()),
        DeValue::Float(float) => Ok(float.as_str()),
        _ => Err(invalid!(
            "it takes a number, a text in quotes, or an array of those"
        )),
    }
}
