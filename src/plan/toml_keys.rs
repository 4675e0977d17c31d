//! Reads TOML tables whose keys must all be known, and says on which line a mistake is.

use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::axes::{Axes, Axis};
use crate::base::error::{invalid, unknown_word};
use crate::base::{Error, Result};
use crate::input::values::{counts, split};

pub fn root_table(text: &str) -> TomlResult<DeTable<'_>> {
    let root = DeTable::parse(text).map_err(|error| {
        let TomlFault(span, cause) = error.into();
        let is_number = cause.contains("float") || cause.contains("integer");
        let hint = if is_number {
            "; a range, a list or `64k` goes in quotes"
        } else {
            ""
        };
        TomlFault(span, cause + hint)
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

pub fn blame<E: ToString>(item: &TomlValue) -> impl Fn(E) -> TomlFault {
    let span = item.span();
    move |cause| TomlFault(span.clone(), cause.to_string())
}

/// A table whose keys are all known. `ray-count`, as its flag is spelt, is `ray_count` too.
pub struct KnownKeys<'a> {
    entries: Vec<(String, &'a TomlValue<'a>)>,
    folder: &'a Path,
}

impl<'a> KnownKeys<'a> {
    /// With a `folder` for its paths, the table may also set axes.
    pub fn of(table: &'a DeTable<'a>, own: &[&str], folder: Option<&'a Path>) -> TomlResult<Self> {
        let axes = Axis::ALL
            .iter()
            .filter(|_| folder.is_some())
            .map(|axis| axis.word());
        let known = Vec::from_iter(own.iter().copied().chain(axes));
        let mut entries = Vec::new();
        for (key, item) in table {
            let word = key.get_ref().replace('-', "_");
            if !known.contains(&word.as_str()) {
                return Err(TomlFault(
                    key.span(),
                    unknown_word("key", key.get_ref(), &known),
                ));
            }
            if entries.iter().any(|(seen, _)| *seen == word) {
                return Err(TomlFault(key.span(), format!("`{word}` is given twice")));
            }
            entries.push((word, item));
        }
        Ok(Self {
            entries,
            folder: folder.unwrap_or(Path::new("")),
        })
    }

    pub fn item(&self, key: &str) -> Option<&'a TomlValue<'a>> {
        self.entries
            .iter()
            .find(|(word, _)| word == key)
            .map(|&(_, item)| item)
    }

    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> TomlResult<Option<T>> {
        self.checked(key, Ok::<T, String>)
    }

    pub fn checked<T: Deserialize<'a>, U, E: ToString>(
        &self,
        key: &str,
        check: impl Fn(T) -> std::result::Result<U, E>,
    ) -> TomlResult<Option<U>> {
        let read = |item: &TomlValue<'a>| check(deserialize(item)?).map_err(blame(item));
        self.item(key).map(read).transpose()
    }

    pub fn tables(&self, key: &str) -> TomlResult<Vec<(&'a TomlValue<'a>, &'a DeTable<'a>)>> {
        let Some(item) = self.item(key) else {
            return Ok(Vec::new());
        };
        let table = |item: &'a TomlValue<'a>| Some((item, item.get_ref().as_table()?));
        let tables = item
            .get_ref()
            .as_array()
            .and_then(|items| items.iter().map(table).collect());
        tables.ok_or_else(|| {
            TomlFault(
                item.span(),
                format!("write each {key} as a table, under `[[{key}]]`"),
            )
        })
    }

    pub fn axes(&self, base: &Axes) -> TomlResult<Axes> {
        let mut axes = base.clone();
        for (&axis, item) in Axis::ALL
            .iter()
            .filter_map(|axis| Some((axis, self.item(axis.word())?)))
        {
            let texts = match item.get_ref() {
                DeValue::Array(items) => items.iter().map(|item| scalar(item.get_ref())).collect(),
                DeValue::String(list) => Some(split(list, self.folder)),
                other => scalar(other).map(|text| vec![text]),
            };
            let texts = texts.ok_or_else(|| {
                invalid!("it takes a number, a text in quotes, or an array of those")
            });
            let set = texts.and_then(|texts: Vec<&str>| axes.set(axis, &texts, self.folder));
            set.map_err(|cause| TomlFault(item.span(), format!("{axis}: {cause}")))?;
        }
        Ok(axes)
    }

    /// A number or a text, read as it would be on the command line. An array is joined by commas.
    pub fn typed<T>(&self, key: &str, parse: fn(&str) -> Result<T>) -> TomlResult<Option<T>> {
        let read = |item: &TomlValue| {
            let parts: Option<Vec<&str>> = match item.get_ref() {
                DeValue::Array(items) => items.iter().map(|item| scalar(item.get_ref())).collect(),
                other => scalar(other).map(|text| vec![text]),
            };
            let parsed = parse(&parts.unwrap_or_default().join(","));
            parsed.map_err(|cause| TomlFault(item.span(), format!("{key}: {cause}")))
        };
        self.item(key).map(read).transpose()
    }

    /// A number, or a text such as `64k`.
    pub fn count(&self, key: &str) -> TomlResult<Option<u64>> {
        let read =
            |item: &TomlValue| match counts(scalar(item.get_ref()).unwrap_or_default(), u64::MAX)
                .as_deref()
            {
                Ok(&[count]) => Ok(count),
                _ => Err(TomlFault(
                    item.span(),
                    format!("{key} takes one count, such as \"128M\""),
                )),
            };
        self.item(key).map(read).transpose()
    }
}

fn scalar<'a>(value: &'a DeValue) -> Option<&'a str> {
    match value {
        DeValue::String(text) => Some(text),
        DeValue::Integer(integer) if integer.radix() == 10 => Some(integer.as_str()),
        DeValue::Float(float) => Some(float.as_str()),
        _ => None,
    }
}
