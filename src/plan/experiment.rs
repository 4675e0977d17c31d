//! Experiments: sweeps with a title, a question, charts and images, read from TOML.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::axes::{Axes, Axis};
use super::chart::ChartSpec;
use super::image::{ImageSpec, SheetGrid, View};
use crate::base::error::unknown_word;
use crate::base::words::{is_path, look_up};
use crate::base::{Error, Result};
use crate::input::text::{Parsed, read_source};
use crate::input::values::{counts, size, split};

macro_rules! shipped {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("../../experiments/", $name, ".toml")))),+] };
}

pub const TOUR: &str = "tour";
pub const SHIPPED: &[(&str, &str)] = shipped![
    "tour",
    "triangle-count",
    "scene-scale",
    "epsilon",
    "scale-epsilon",
    "causes",
    "cracks",
    "severity",
    "distance",
    "acne",
    "kernels",
    "baseline",
    "break-even",
    "course"
];

#[derive(Debug, Clone, PartialEq)]
pub struct Sweep {
    pub name: String,
    pub axes: Axes,
    pub timing: bool,
    /// How long each row may be sampled for.
    pub max_time: Duration,
    /// Without a GPU, its ray counts shrink until no row has more pairs than this.
    pub pairs_without_gpu: Option<u64>,
}

impl Default for Sweep {
    fn default() -> Self {
        Self {
            name: String::new(),
            axes: Axes::default(),
            timing: true,
            max_time: Duration::from_secs(1),
            pairs_without_gpu: None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Experiment {
    /// For the result folder.
    pub name: String,
    pub title: String,
    pub question: String,
    pub interactive: bool,
    pub quote: bool,
    /// At least one.
    pub sweeps: Vec<Sweep>,
    pub charts: Vec<ChartSpec>,
    pub images: Vec<ImageSpec>,
}

pub fn seconds(value: f64) -> Parsed<Duration> {
    Duration::try_from_secs_f64(value).map_err(|_| format!("{value} is not a time in seconds"))
}

/// Refuses a chart that could not be drawn, which only a later layer can tell.
pub type CheckChart = fn(&ChartSpec) -> Result<()>;

impl Experiment {
    /// A shipped experiment's name, or the path of a TOML file.
    pub fn load(name_or_path: &str, check_chart: CheckChart) -> Result<Self> {
        let path = Path::new(name_or_path);
        let text = if is_path(name_or_path) {
            read_source(path)?
        } else {
            look_up("experiment", name_or_path, SHIPPED.iter().copied())?.into()
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::parse(&text, &name, path.parent().unwrap_or(path), check_chart).map_err(
            |TomlFault(span, cause)| {
                let line = 1 + text
                    .bytes()
                    .take(span.start)
                    .filter(|&byte| byte == b'\n')
                    .count();
                Error::in_file(path, format!("line {line}: {cause}"))
            },
        )
    }

    fn parse(text: &str, name: &str, folder: &Path, check_chart: CheckChart) -> TomlResult<Self> {
        let root = DeTable::parse(text)
            .map_err(|error| {
                let TomlFault(span, cause) = error.into();
                let is_number = cause.contains("float") || cause.contains("integer");
                let hint = if is_number {
                    "; a range, a list or `64k` goes in quotes"
                } else {
                    ""
                };
                TomlFault(span, cause + hint)
            })?
            .into_inner();
        if root.is_empty() {
            return Err(TomlFault(0..0, "the file is empty".into()));
        }
        let own = [
            "title",
            "question",
            "interactive",
            "quote",
            "timing",
            "max_time",
            "pairs_without_gpu",
            "sweep",
            "chart",
            "image",
        ];
        let top = KnownKeys::of(&root, &own, Some(folder))?;
        let base = top.sweep(&Sweep::default())?;
        let mut experiment = Self {
            name: name.into(),
            title: top.get("title")?.unwrap_or_else(|| name.into()),
            question: top.get("question")?.unwrap_or_default(),
            interactive: top.get("interactive")?.unwrap_or_default(),
            quote: top.get("quote")?.unwrap_or_default(),
            ..Self::default()
        };
        for (_, table) in top.tables("sweep")? {
            experiment.sweeps.push(
                KnownKeys::of(
                    table,
                    &["name", "timing", "max_time", "pairs_without_gpu"],
                    Some(folder),
                )?
                .sweep(&base)?,
            );
        }
        for (value, table) in top.tables("chart")? {
            KnownKeys::of(table, ChartSpec::KEYS, None)?;
            let chart = ChartSpec::deserialize(ValueDeserializer::from(value.clone()))?;
            let names = Vec::from_iter(experiment.sweeps.iter().map(|sweep| sweep.name.as_str()));
            if let Some(unknown) = chart
                .sweep
                .iter()
                .find(|name| !names.contains(&name.as_str()))
            {
                return Err(TomlFault(
                    value.span(),
                    unknown_word("sweep", unknown, &names),
                ));
            }
            check_chart(&chart).map_err(blame(value))?;
            experiment.charts.push(chart);
        }
        for (value, table) in top.tables("image")? {
            let keys = KnownKeys::of(table, &["name", "caption", "view", "size"], Some(folder))?;
            let image = keys.image(&base.axes, experiment.images.len() + 1)?;
            SheetGrid::of(&image.axes, image.size).map_err(blame(value))?;
            experiment.images.push(image);
        }
        if experiment.sweeps.is_empty() {
            experiment.sweeps.push(base);
        }
        Ok(experiment)
    }
}

/// What is wrong, and where in the text.
struct TomlFault(Range<usize>, String);
type TomlResult<T> = std::result::Result<T, TomlFault>;
type TomlValue<'a> = Spanned<DeValue<'a>>;

impl From<toml::de::Error> for TomlFault {
    fn from(error: toml::de::Error) -> Self {
        Self(error.span().unwrap_or_default(), error.message().into())
    }
}

fn blame<E: ToString>(item: &TomlValue) -> impl Fn(E) -> TomlFault {
    let span = item.span();
    move |cause| TomlFault(span.clone(), cause.to_string())
}

/// A table whose keys are all known. `ray-count`, as its flag is spelt, is `ray_count` too.
struct KnownKeys<'a> {
    entries: Vec<(String, &'a TomlValue<'a>)>,
    folder: &'a Path,
}

impl<'a> KnownKeys<'a> {
    /// With a `folder` for its paths, the table may also set axes.
    fn of(table: &'a DeTable<'a>, own: &[&str], folder: Option<&'a Path>) -> TomlResult<Self> {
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

    fn item(&self, key: &str) -> Option<&'a TomlValue<'a>> {
        self.entries
            .iter()
            .find(|(word, _)| word == key)
            .map(|&(_, item)| item)
    }

    fn get<T: Deserialize<'a>>(&self, key: &str) -> TomlResult<Option<T>> {
        self.checked(key, Ok::<T, String>)
    }

    fn checked<T: Deserialize<'a>, U, E: ToString>(
        &self,
        key: &str,
        check: impl Fn(T) -> std::result::Result<U, E>,
    ) -> TomlResult<Option<U>> {
        let read = |item: &TomlValue<'a>| {
            check(T::deserialize(ValueDeserializer::from(item.clone()))?).map_err(blame(item))
        };
        self.item(key).map(read).transpose()
    }

    fn tables(&self, key: &str) -> TomlResult<Vec<(&'a TomlValue<'a>, &'a DeTable<'a>)>> {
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

    fn axes(&self, base: &Axes) -> TomlResult<Axes> {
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
            let texts =
                texts.ok_or("it takes a number, a text in quotes, or an array of those".into());
            let set = texts.and_then(|texts: Vec<&str>| axes.set(axis, &texts, self.folder));
            set.map_err(|cause| TomlFault(item.span(), format!("{axis}: {cause}")))?;
        }
        Ok(axes)
    }

    /// A number, or a text such as `64k`.
    fn count(&self, key: &str) -> TomlResult<Option<u64>> {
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

    fn sweep(&self, base: &Sweep) -> TomlResult<Sweep> {
        Ok(Sweep {
            name: self.get("name")?.unwrap_or_default(),
            axes: self.axes(&base.axes)?,
            timing: self.get("timing")?.unwrap_or(base.timing),
            max_time: self.checked("max_time", seconds)?.unwrap_or(base.max_time),
            pairs_without_gpu: self.count("pairs_without_gpu")?.or(base.pairs_without_gpu),
        })
    }

    fn image(&self, base: &Axes, number: usize) -> TomlResult<ImageSpec> {
        let file_stem = |name: String| match name
            .contains(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
        {
            true => Err(format!(
                "`{name}` names a file, so it may have only letters, digits, - and _"
            )),
            false => Ok(name),
        };
        Ok(ImageSpec {
            name: self
                .checked("name", file_stem)?
                .unwrap_or_else(|| format!("image-{number}")),
            caption: self.get("caption")?.unwrap_or_default(),
            view: self
                .checked("view", |view: String| view.parse())?
                .unwrap_or(View::Shaded),
            size: self
                .checked("size", |text: String| size(&text))?
                .unwrap_or([480, 360]),
            axes: self
                .axes(&base.first().into())?
                .bouncing_if(|axis| self.item(axis.word()).is_some()),
        })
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
