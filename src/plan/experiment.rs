//! Experiments: sweeps with a title, a question, charts and images, read from TOML.

use std::path::Path;
use std::time::Duration;

use super::axes::Axes;
use super::chart::ChartSpec;
use super::image::{ImageSpec, Picture, SheetGrid, View, point, stride};
use super::outline::{Diagram, SLIDERS, Section, SlideSpec, StudyOutline, Topic, WEIGHTS};
use super::toml_keys::{KnownKeys, TomlResult, blame, deserialize, root_table};
use crate::base::error::{invalid, unknown_word};
use crate::base::words::{Vocabulary, is_path, look_up};
use crate::base::{Error, Result};
use crate::input::text::read_source;
use crate::input::values::{self, size};
use crate::rays::camera::Viewpoint;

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
    "boxes",
    "acne",
    "parity",
    "spheres",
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
    pub outline: StudyOutline,
}

const TOP_KEYS: &[&str] = &[
    "title",
    "question",
    "topic",
    "picture",
    "interactive",
    "quote",
    "timing",
    "max_time",
    "pairs_without_gpu",
    "sweep",
    "chart",
    "image",
    "section",
];
const SWEEP_KEYS: &[&str] = &["name", "timing", "max_time", "pairs_without_gpu"];
const IMAGE_KEYS: &[&str] = &[
    "name", "caption", "view", "size", "plain", "stride", "eye", "look_at", "up", "fov",
];
/// One tile of this size fills half a slide.
const IMAGE_SIZE: [u32; 2] = [960, 720];

/// The `[[chart]]` tables of a file, which may be a whole experiment. `sweeps` are those that they may name.
pub fn read_charts(
    path: &Path,
    sweeps: &[&str],
    check_chart: CheckChart,
) -> Result<Vec<ChartSpec>> {
    let text = read_source(path)?;
    let read = || {
        let root = root_table(&text)?;
        KnownKeys::of(&root, TOP_KEYS, Some(path))?.charts(sweeps, check_chart)
    };
    let charts = read().map_err(|fault| fault.in_file(path, &text))?;
    match charts.is_empty() {
        true => Err(Error::in_file(
            path,
            "it has no chart; write each one under `[[chart]]`",
        )),
        false => Ok(charts),
    }
}

pub fn seconds(value: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(value).map_err(|_| invalid!("{value} is not a time in seconds"))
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
        Self::parse(&text, &name, path.parent().unwrap_or(path), check_chart)
            .map_err(|fault| fault.in_file(path, &text))
    }

    fn parse(text: &str, name: &str, folder: &Path, check_chart: CheckChart) -> TomlResult<Self> {
        let root = root_table(text)?;
        let top = KnownKeys::of(&root, TOP_KEYS, Some(folder))?;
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
            let keys = KnownKeys::of(table, SWEEP_KEYS, Some(folder))?;
            experiment.sweeps.push(keys.sweep(&base)?);
        }
        let sweeps = Vec::from_iter(experiment.sweeps.iter().map(|sweep| sweep.name.as_str()));
        experiment.charts = top.charts(&sweeps, check_chart)?;
        for (value, table) in top.tables("image")? {
            let keys = KnownKeys::of(table, IMAGE_KEYS, Some(folder))?;
            let image = keys.image(&base.axes, experiment.images.len() + 1)?;
            SheetGrid::of(&image.axes, image.picture.size).map_err(|cause| blame(value, cause))?;
            experiment.images.push(image);
        }
        let charts = experiment.charts.iter().map(|chart| chart.name.as_str());
        let images = experiment.images.iter().map(|image| image.name.as_str());
        experiment.outline = top.outline(&Vec::from_iter(charts.chain(images)))?;
        if experiment.sweeps.is_empty() {
            experiment.sweeps.push(base);
        }
        Ok(experiment)
    }
}

impl KnownKeys<'_> {
    fn sweep(&self, base: &Sweep) -> TomlResult<Sweep> {
        let pairs = self.typed("pairs_without_gpu", one_count)?;
        Ok(Sweep {
            name: self.get("name")?.unwrap_or_default(),
            axes: self.axes(&base.axes)?,
            timing: self.get("timing")?.unwrap_or(base.timing),
            max_time: self.checked("max_time", seconds)?.unwrap_or(base.max_time),
            pairs_without_gpu: pairs.or(base.pairs_without_gpu),
        })
    }

    fn charts(&self, sweeps: &[&str], check_chart: CheckChart) -> TomlResult<Vec<ChartSpec>> {
        let mut charts = Vec::new();
        for (value, table) in self.tables("chart")? {
            KnownKeys::of(table, ChartSpec::KEYS, None)?;
            let chart: ChartSpec = deserialize(value)?;
            for name in &chart.sweep {
                check_among("sweep", name, sweeps).map_err(|cause| blame(value, cause))?;
            }
            check_chart(&chart).map_err(|cause| blame(value, cause))?;
            charts.push(chart);
        }
        Ok(charts)
    }

    /// `figures` are the names of the charts and images.
    fn outline(&self, figures: &[&str]) -> TomlResult<StudyOutline> {
        let among =
            |known, name: String| check_among("chart or image", &name, known).map(|()| name);
        let topic = |word: String| word.parse::<Topic>().map(Into::into);
        let drawn = [figures, Diagram::WORDS].concat();
        let with_interactive = [&drawn[..], &[WEIGHTS, SLIDERS]].concat();
        let mut sections = Vec::new();
        for (_, table) in self.tables("section")? {
            let keys = KnownKeys::of(table, &["title", "text", "slide", "topic", "figures"], None)?;
            let mut slides = Vec::new();
            for (value, table) in keys.tables("slide")? {
                let keys = KnownKeys::of(table, &["title", "text", "figure"], None)?;
                let slide = SlideSpec {
                    title: keys.get("title")?.unwrap_or_default(),
                    text: keys.get("text")?.unwrap_or_default(),
                    figure: keys.checked("figure", |name| among(&drawn, name))?,
                };
                if slide == SlideSpec::default() {
                    return Err(blame(
                        value,
                        "a slide needs a `title`, a `text` or a `figure`",
                    ));
                }
                slides.push(slide);
            }
            let all_known = |names: Vec<String>| -> Result<_> {
                let known = |name| among(&with_interactive, name);
                names.into_iter().map(known).collect()
            };
            let numbered = format!("Section {}", sections.len() + 1);
            sections.push(Section {
                title: keys.get("title")?.unwrap_or(numbered),
                text: keys.get("text")?.unwrap_or_default(),
                slides,
                topic: keys.checked("topic", topic)?,
                figures: keys.checked("figures", all_known)?.unwrap_or_default(),
            });
        }
        Ok(StudyOutline {
            topic: self.checked("topic", topic)?,
            picture: self.checked("picture", |name| among(figures, name))?,
            sections,
        })
    }

    fn image(&self, base: &Axes, number: usize) -> TomlResult<ImageSpec> {
        let name = self.checked("name", file_stem)?;
        let view = self.checked("view", |word: String| word.parse())?;
        let axes = self.axes(&base.first().into())?;
        Ok(ImageSpec {
            name: name.unwrap_or_else(|| format!("image-{number}")),
            caption: self.get("caption")?.unwrap_or_default(),
            picture: Picture {
                view: view.unwrap_or(View::Shaded),
                size: self.typed("size", size)?.unwrap_or(IMAGE_SIZE),
                viewpoint: Viewpoint {
                    eye: self.typed("eye", point)?,
                    look_at: self.typed("look_at", point)?,
                    up: self.typed("up", point)?,
                    field_of_view: self.typed("fov", values::number)?,
                },
                is_plain: self.get("plain")?.unwrap_or_default(),
            },
            stride: self.typed("stride", stride)?,
            axes: axes.bouncing_if(|axis| self.item(axis.word()).is_some()),
        })
    }
}

fn check_among(kind: &str, name: &str, known: &[&str]) -> Result<()> {
    match known.contains(&name) {
        true => Ok(()),
        false => Err(Error::Input(unknown_word(kind, name, known))),
    }
}

fn file_stem(name: String) -> Result<String> {
    match name.contains(|c: char| !c.is_alphanumeric() && !"-_".contains(c)) {
        true => Err(invalid!(
            "`{name}` names a file, so it may have only letters, digits, - and _"
        )),
        false => Ok(name),
    }
}

fn one_count(text: &str) -> Result<u64> {
    match values::counts(text, u64::MAX).as_deref() {
        Ok(&[count]) => Ok(count),
        _ => Err(invalid!("it takes one count, such as \"128M\"")),
    }
}
