//! `sweep`, and saved results.

use std::path::PathBuf;

use itertools::Itertools;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;

use super::arrays::RayArgument;
use super::call::run;
use super::function::TracerArgument;
use super::keywords::Keywords;
use super::own_file;
use super::scene::HeldScene;
use crate::base::error::invalid;
use crate::base::saved_word::unguard;
use crate::base::source::Source;
use crate::base::words::Vocabulary;
use crate::base::{Error, Result};
use crate::cli::study::{SweepFlags, study_text};
use crate::geometry::scene::SceneSource;
use crate::plan::axes::{Axes, Axis};
use crate::present::charts::{self, Chart, Style};
use crate::present::findings;
use crate::results::saved::Results;
use crate::system::invocation::Invocation;
use crate::system::pipes;

#[derive(FromPyObject)]
pub enum SceneArgument {
    Named(String),
    Held(Py<HeldScene>),
}

/// Each once. Rows would not tell apart two that are held under one name.
fn distinct<G: Vocabulary, T: PartialEq>(
    argument: &str,
    sources: Vec<Source<G, T>>,
) -> Result<Vec<Source<G, T>>> {
    let mut kept: Vec<Source<G, T>> = Vec::new();
    for source in sources {
        let is_namesake = |known: &Source<G, T>| {
            known.label() == source.label() && known.path().and(source.path()).is_none()
        };
        if kept.contains(&source) {
            continue;
        } else if kept.iter().any(is_namesake) {
            return Err(invalid!(
                "{argument}: two are called `{}`, so rows could not tell them apart; give each a name, or a file, of its own",
                source.label()
            ));
        }
        kept.push(source);
    }
    Ok(kept)
}

/// `call` is how the manifest records it.
#[pyfunction]
pub fn sweep(
    py: Python,
    scenes: Vec<SceneArgument>,
    rays: Vec<RayArgument>,
    tracers: Vec<TracerArgument>,
    keywords: Keywords,
    call: String,
) -> PyResult<HeldResults> {
    let others = [
        "out",
        "no_timing",
        "max_time",
        "overwrite",
        "resume",
        "timeout",
        "theme",
        "size",
    ];
    let mut flags: SweepFlags = keywords.parse(
        |axis| ![Axis::Scene, Axis::Rays, Axis::Tracer].contains(&axis),
        &others,
        &[],
    )?;
    flags.programs.leaves_signals = true;
    flags.invocation = Some(Invocation {
        program: own_file(py)?,
        command: call,
    });

    let mut sources = Vec::new();
    let mut sizes = Vec::new();
    for scene in scenes {
        sources.push(match scene {
            SceneArgument::Named(name) => SceneSource::parse(&name, "".as_ref())
                .map_err(|cause| invalid!("scene: {cause}"))?,
            SceneArgument::Held(scene) => {
                let HeldScene {
                    source, triangles, ..
                } = scene.get();
                sizes.extend(source.is_generated().then_some(*triangles));
                source.clone()
            }
        });
    }
    if !sizes.is_empty() && !keywords.has(Axis::Triangles.word()) {
        flags.axes.hold(Axis::Triangles, move |axes| {
            axes.triangles = sizes.iter().copied().unique().collect()
        });
    }
    let rays: Vec<_> = rays.iter().map(RayArgument::borrowed).try_collect()?;
    run(py, move |caller| {
        let scenes = distinct("scene", sources)?;
        let rays = distinct(
            "rays",
            rays.iter().map(|rays| rays.source(true)).try_collect()?,
        )?;
        let tracers: Vec<_> = tracers
            .into_iter()
            .map(|tracer| tracer.named(caller))
            .flatten_ok()
            .try_collect()?;
        if let Some(name) = tracers.iter().map(ToString::to_string).duplicates().next() {
            return Err(invalid!("two tracers are called `{name}`; rename one"));
        }
        if !scenes.is_empty() {
            flags
                .axes
                .hold(Axis::Scene, move |axes| axes.scene.clone_from(&scenes));
        }
        if !rays.is_empty() {
            flags
                .axes
                .hold(Axis::Rays, move |axes| axes.rays.clone_from(&rays));
        }
        if !tracers.is_empty() {
            flags
                .axes
                .hold(Axis::Tracer, move |axes| axes.tracer.clone_from(&tracers));
        }
        let style = flags.style.style()?;
        let study = flags.sweep(&caller.listener)?;
        let files = Vec::from_iter(study.sweep_axes().into_iter().flat_map(Axes::files));
        let results = flags.prepare(study, &caller.listener).and_then(|prepared| {
            let folder = flags
                .out
                .clone()
                .unwrap_or_else(|| prepared.default_folder());
            prepared.run(&folder, &style)
        });
        files.iter().for_each(|file| pipes::forget(file));
        let results = results?;
        results.check_no_row_failed().inspect_err(|_| {
            caller.listener.step(format!(
                "The rows are saved in {}, but not all were measured.",
                results.folder.display()
            ));
        })?;
        HeldResults::new(results, style)
    })
}

#[pyclass(frozen, module = "raygauge._core")]
pub struct HeldResults {
    results: Results,
    style: Style,
    /// As the command prints it.
    #[pyo3(get)]
    text: String,
    findings: findings::Findings,
}

impl HeldResults {
    fn new(mut results: Results, style: Style) -> Result<Self> {
        let findings = findings::of(std::slice::from_ref(&results));
        let text = study_text(&findings, &results.folder, false);
        // Charts are drawn later, perhaps from another working folder.
        results.folder = std::path::absolute(&results.folder)
            .map_err(|cause| Error::in_file(&results.folder, cause))?;
        Ok(Self {
            findings,
            text,
            results,
            style,
        })
    }
}

#[pymethods]
impl HeldResults {
    #[staticmethod]
    fn open(py: Python, folder: PathBuf) -> PyResult<Self> {
        run(py, |_| Self::new(Results::open(folder)?, Style::default()))
    }

    fn folder(&self) -> PathBuf {
        self.results.folder.clone()
    }

    /// An empty cell is `None`, and no text has the mark that keeps a spreadsheet from running it.
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let mut rows = Vec::new();
        for row in self.results.rows() {
            let cells = pythonize(py, row)?.cast_into::<PyDict>()?;
            for (column, cell) in cells.copy()? {
                if let Ok(text) = cell.extract::<String>() {
                    cells.set_item(column, Some(unguard(&text)).filter(|text| !text.is_empty()))?;
                }
            }
            rows.push(cells);
        }
        Ok(rows)
    }

    fn findings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.findings)?)
    }

    /// The name, title, caption and SVG of each. They are drawn anew, since a folder may come from anyone.
    fn charts(&self, py: Python) -> PyResult<Vec<[String; 4]>> {
        let charts = run(py, |caller| {
            charts::draw(
                std::slice::from_ref(&self.results),
                None,
                &self.style,
                &caller.listener,
            )
        })?;
        Ok(charts
            .into_iter()
            .map(
                |Chart {
                     name,
                     title,
                     caption,
                     svg,
                     ..
                 }| [name, title, caption, svg],
            )
            .collect())
    }
}
