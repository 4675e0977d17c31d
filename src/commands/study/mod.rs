//! Runs an experiment's sweeps and saves what they measure.

mod clock_check;
mod clock_trial;
mod estimate;
mod images;
mod inputs;
mod manifest;
mod measure;
mod participant;
mod progress;
mod rows;
mod run;
mod sizing;
mod timing;

use std::path::Path;
use std::time::Duration;

pub use self::run::PreparedStudy;

use crate::base::limits::LONGEST_WAIT;
use crate::base::listener::{Listener, Message};
use crate::base::words::is_path;
use crate::base::{Error, Result};
use crate::plan::axes::{Axes, Axis};
use crate::plan::experiment::{Experiment, Sweep};
use crate::present::{charts, findings};
use crate::results::row::Status;
use crate::results::saved::Results;
use crate::system::invocation::Invocation;
use crate::system::pipes;
use crate::tracer::interface::Tracer;

/// Sweeps that are traced, judged against the truth, timed, saved and charted.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// let results = raygauge::Study::new("Shrinking")
///     .axis("scale", "1,0.001")?
///     .axis("ray_count", "4k")?
///     .axis("device", "cpu")?
///     .timing(false)
///     .run(folder.path())?;
///
/// let rates: Vec<_> = results.rows().iter().map(|row| row.false_rejection_rate).collect();
/// assert_eq!(rates, [Some(0.0), Some(1.0)]);
/// # Ok::<(), raygauge::Error>(())
/// ```
#[must_use]
pub struct Study {
    pub(crate) experiment: Experiment,
    tracers: Vec<Box<dyn Tracer>>,
    exhaustive: bool,
    overwrite: bool,
    resume: bool,
    /// Whether a built-in tree, if one takes part, is only there because a shipped experiment shows
    /// it for comparison. It then leaves when our own tracer does.
    trees_are_unasked: bool,
    /// For one run of an outside program.
    pub(crate) timeout: Duration,
    pub(crate) listener: Listener,
    /// Where that is not the process's own, as under Python.
    pub(crate) invocation: Option<Invocation>,
}

impl Study {
    /// One sweep, with every axis at its default.
    pub fn new(title: &str) -> Self {
        let sweeps = vec![Sweep::default()];
        Self::of(Experiment {
            name: "sweep".into(),
            title: title.into(),
            sweeps,
            ..Experiment::default()
        })
    }

    /// A shipped experiment by its name, or an experiment file.
    pub fn load(name_or_path: &str) -> Result<Self> {
        Ok(Self {
            trees_are_unasked: !is_path(name_or_path),
            ..Self::of(Experiment::load(name_or_path, charts::check)?)
        })
    }

    fn of(experiment: Experiment) -> Self {
        Self {
            experiment,
            tracers: Vec::new(),
            exhaustive: true,
            overwrite: false,
            resume: false,
            trees_are_unasked: false,
            timeout: LONGEST_WAIT,
            listener: Listener::default(),
            invocation: None,
        }
    }

    pub(crate) fn sweep_axes(&self) -> Vec<&Axes> {
        Vec::from_iter(self.experiment.sweeps.iter().map(|sweep| &sweep.axes))
    }

    /// Those of the sweeps, and then of the images.
    fn all_axes(&self) -> Vec<&Axes> {
        let images = self.experiment.images.iter().map(|image| &image.axes);
        self.sweep_axes().into_iter().chain(images).collect()
    }

    pub(crate) fn is_timed(&self) -> bool {
        self.experiment.sweeps.iter().any(|sweep| sweep.timing)
    }

    /// Sets an axis in every sweep. `name` is its column, and `values` are written as on the command
    /// line: `1e-7`, `0,1e-7,1e-5` or `1e-6..1e6:13`. As there, a `tracer` of `NAME=PROGRAM …` is run, so
    /// never pass on one that came from an untrusted file.
    pub fn axis(self, name: &str, values: &str) -> Result<Self> {
        let axis = name.replace('-', "_").parse()?;
        self.with_axis(axis, |axes| axes.set_typed(axis, &[values]))
    }

    /// The same for values that are `set` in any other way.
    pub(crate) fn with_axis(
        mut self,
        axis: Axis,
        set: impl Fn(&mut Axes) -> Result<()>,
    ) -> Result<Self> {
        for sweep in &mut self.experiment.sweeps {
            set(&mut sweep.axes)?;
            sweep.pairs_without_gpu.take_if(|_| axis == Axis::RayCount);
        }
        // The value that a chart selects may be gone.
        for chart in &mut self.experiment.charts {
            chart
                .only
                .retain(|name, _| name.replace('-', "_") != axis.word());
        }
        self.trees_are_unasked &= axis != Axis::Tracer;
        // Images keep the scales and epsilons that they were composed for.
        if matches!(axis, Axis::Scene | Axis::Device) {
            for image in &mut self.experiment.images {
                set(&mut image.axes)?;
                image.axes.device.truncate(1);
                image.axes.scene.truncate(1);
            }
        }
        Ok(self)
    }

    /// Whether rows are timed as well as judged.
    pub fn timing(mut self, timing: bool) -> Self {
        for sweep in &mut self.experiment.sweeps {
            sweep.timing = timing;
        }
        self
    }

    /// How long each row is sampled for, if its median does not settle sooner.
    pub fn max_time(mut self, max_time: Duration) -> Self {
        for sweep in &mut self.experiment.sweeps {
            sweep.max_time = max_time;
        }
        self
    }

    /// Adds your tracer beside the devices. It gets one row for each scene, ray set, query and
    /// culling.
    pub fn tracer(mut self, tracer: impl Tracer + 'static) -> Self {
        self.tracers.push(Box::new(tracer));
        self
    }

    /// Whether our exhaustive tracer runs too, as it does unless you turn it off here or leave it out
    /// of the axis `tracer`. Without it, only the tracers that you add or name get rows.
    pub fn exhaustive(self, exhaustive: bool) -> Self {
        Self { exhaustive, ..self }
    }

    /// Whether results already in the folder are replaced. Otherwise another study is refused, and
    /// the same one [resumes](Self::resume).
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Whether saved rows are reused although your tracer or an outside program takes part. raygauge
    /// cannot see whether those have changed, so by default it moves the folder's rows to `earlier/1`,
    /// `earlier/2` and so on, and measures afresh. A study of built-in tracers always resumes.
    pub fn resume(self, resume: bool) -> Self {
        Self { resume, ..self }
    }

    /// Calls `hear` with each note, and with the progress, as the study runs. A study prints nothing
    /// itself.
    pub fn listener(self, hear: impl Fn(Message) + Send + Sync + 'static) -> Self {
        Self {
            listener: Listener::new(hear),
            ..self
        }
    }

    /// Measures every row, saving each to `folder` as it is finished, then draws the charts and the
    /// report. A row that fails does not fail the study: see its
    /// [`status`](crate::Row::status).
    pub fn run(self, folder: impl AsRef<Path>) -> Result<Results> {
        let files = Vec::from_iter(self.sweep_axes().into_iter().flat_map(Axes::files));
        let results = PreparedStudy::new(self)
            .and_then(|study| study.run(folder.as_ref(), &Default::default()));
        files.iter().for_each(|file| pipes::forget(file));
        results
    }
}

impl Results {
    /// What the rows show, as lines to print: the answer first, then the rest under headings.
    pub fn findings(&self) -> Vec<String> {
        findings::of(std::slice::from_ref(self)).lines(true)
    }

    pub(crate) fn check_no_row_failed(&self) -> Result<()> {
        let failed = Vec::from_iter(self.rows.iter().filter(|row| row.status == Status::Failed));
        let Some(first) = failed.first() else {
            return Ok(());
        };
        Err(Error::Failed(format!(
            "{} of {} rows failed, the first because {}. Run the same command to retry them.",
            failed.len(),
            self.rows.len(),
            first.reason.trim_end_matches('.')
        )))
    }
}

#[cfg(test)]
mod tests;
