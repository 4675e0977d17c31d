//! A study with its inputs read and its devices open, and the run that fills a result folder.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::images::{image_of, images};
use super::inputs::Inputs;
use super::manifest::manifest;
use super::measure::{Measurer, RowListener};
use super::participant::Participant;
use super::progress::Progress;
use super::rows::{Job, jobs};
use super::{Study, estimate, sizing, timing};
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::numbers::counted;
use crate::commands::render::check_picture;
use crate::devices::named::NamedTracer;
use crate::plan::crossing::check_size;
use crate::plan::experiment::Experiment;
use crate::present::charts::Style;
use crate::present::report;
use crate::results::manifest::{Drift, Manifest};
use crate::results::row::Row;
use crate::results::saved::{IMAGES, Results};
use crate::results::writer::{FinishedRow, FolderWriter, SavedRows, identity};
use crate::system::files::hex;
use crate::system::memory;
use crate::tracer::loops::Loop;
use crate::workload::scene_cache::SceneCache;

pub struct PreparedStudy {
    experiment: Experiment,
    saved_rows: SavedRows,
    manifest: Manifest,
    jobs: Vec<Job>,
    pub(super) measurer: Measurer,
    /// Each participant's tests per second, for forecasts.
    rates: Vec<f64>,
    listener: Listener,
}

impl PreparedStudy {
    /// Everything that can refuse the study happens here, before a folder is touched.
    pub fn new(study: Study) -> Result<Self> {
        let Study {
            mut experiment,
            tracers,
            exhaustive,
            overwrite,
            resume,
            trees_are_unasked,
            timeout,
            listener,
        } = study;
        let sweeps = &experiment.sweeps;
        check_size(sweeps.iter().map(|sweep| &sweep.axes))?;
        let mut all_axes = Vec::from_iter(sweeps.iter().map(|sweep| &sweep.axes));
        all_axes.extend(experiment.images.iter().map(|image| &image.axes));
        let mut scenes = SceneCache::new(&listener);
        let inputs = Inputs::read(&all_axes, &mut scenes)?;

        let mut participants = Vec::new();
        let is_timed = sweeps.iter().any(|sweep| sweep.timing);
        for axes in &all_axes {
            let is_wanted = |named: &&NamedTracer| match named {
                NamedTracer::Exhaustive => exhaustive,
                NamedTracer::Driver | NamedTracer::CpuTree => exhaustive || !trees_are_unasked,
                NamedTracer::Program(_) => true,
            };
            for named in axes.tracer.iter().filter(is_wanted) {
                Participant::add(
                    &mut participants,
                    named,
                    &axes.device,
                    is_timed,
                    timeout,
                    &listener,
                )?;
            }
        }
        for tracer in tracers {
            Participant::add_from_library(&mut participants, tracer)?;
        }
        if participants.is_empty() {
            return Err(invalid!(
                "the study has no tracer; add yours, or leave the exhaustive one on"
            ));
        }

        if sweeps
            .iter()
            .any(|sweep| sweep.axes.schedule.contains(&Loop::Matrix))
        {
            Participant::record_matrices(&mut participants)?;
        }

        for sweep in &mut experiment.sweeps {
            sizing::fit_to_devices(sweep, &participants, &inputs, &listener);
        }
        let jobs = jobs(&experiment.sweeps, &participants, &inputs);
        let manifest = Manifest {
            planned_rows: jobs.iter().map(|job| job.rows.len()).sum(),
            images: experiment.images.iter().map(image_of).collect(),
            inputs: inputs.files,
            ..manifest(&experiment, &participants)?
        };
        let rates = participants
            .iter_mut()
            .map(estimate::rate)
            .collect::<Result<_>>()?;
        let saved_rows = if overwrite {
            SavedRows::Replace
        } else if !resume && participants.iter().any(Participant::is_users) {
            SavedRows::SetAside
        } else {
            SavedRows::Reuse
        };
        let measurer = Measurer::new(scenes, participants);
        Ok(Self {
            experiment,
            saved_rows,
            manifest,
            jobs,
            measurer,
            rates,
            listener,
        })
    }

    /// A folder of its own for each plan, input, device and build, so that a repeat resumes. A user's
    /// tracer keeps its folder from one edit to the next.
    pub fn default_folder(&self) -> PathBuf {
        let is_users = self.measurer.participants.iter().any(Participant::is_users);
        let parts = identity(&self.manifest);
        let hash = parts[..if is_users { 1 } else { parts.len() }]
            .iter()
            .fold(Sha256::new(), |hash, (_, part)| hash.chain_update(part));
        PathBuf::from_iter([
            "results",
            "local",
            &format!("{}-{}", self.experiment.name, &hex(hash)[..8]),
        ])
    }

    pub fn planned_rows(&self) -> impl Iterator<Item = &Row> {
        self.jobs
            .iter()
            .flat_map(|job| &job.rows)
            .map(|planned| &planned.row)
    }

    fn forecasts(&self) -> impl Iterator<Item = (usize, f64)> {
        self.jobs.iter().flat_map(|job| {
            job.rows.iter().map(|planned| {
                let rate = self.rates[planned.participant];
                let device = &self.measurer.participants[planned.participant].record;
                (
                    planned.row.row,
                    estimate::seconds(job, planned, rate, device),
                )
            })
        })
    }

    /// `12 rows on cpu: about 3 s and 0.2 GiB`.
    pub fn forecast(&self) -> String {
        let devices = Vec::from_iter(
            self.manifest
                .devices
                .iter()
                .map(|device| device.name.as_str()),
        );
        format!(
            "{} on {}: about {} and {:.1} GiB",
            counted(self.planned_rows().count() as u64, "row"),
            devices.join(" and "),
            estimate::spoken(self.forecasts().map(|(_, seconds)| seconds).sum()),
            estimate::bytes(&self.jobs) as f64 / f64::from(1 << 30),
        )
    }

    /// Refuses a plan that is forecast to need more memory than the process can have.
    pub fn check_memory(&self) -> Result<()> {
        for spec in &self.experiment.images {
            check_picture(&spec.axes, &spec.picture)?;
        }
        memory::check(estimate::bytes(&self.jobs))
    }

    pub fn run(mut self, folder: &Path, style: &Style) -> Result<Results> {
        self.check_memory()?;
        let mut writer = FolderWriter::open(
            folder,
            self.manifest.clone(),
            self.saved_rows,
            &self.listener,
        )?;
        // A resumed run keeps the ceilings that its earlier rows were measured against.
        for Participant { record, .. } in &mut self.measurer.participants {
            let mut devices = writer.manifest.devices.iter();
            if let Some(saved) = devices.find(|saved| saved.name == record.name) {
                record.clone_from(saved);
            }
        }
        self.jobs.iter_mut().for_each(|job| {
            job.rows
                .retain(|planned| !writer.kept.contains(&planned.row.row))
        });
        self.jobs.retain(|job| !job.rows.is_empty());
        self.listener
            .step(match (writer.kept.len(), self.jobs.is_empty()) {
                (_, true) => format!(
                    "Every row is already in {}. Add --overwrite to measure again.",
                    folder.display()
                ),
                (0, _) => format!("Measuring {}.", self.forecast()),
                (kept, _) => format!(
                    "Resuming after {}. Measuring {}.",
                    counted(kept as u64, "row"),
                    self.forecast()
                ),
            });

        let mut saver = RowSaver {
            writer: &writer,
            progress: Progress::new(self.forecasts(), &self.listener),
            first_timed: None,
        };
        self.jobs
            .iter()
            .try_for_each(|job| self.measurer.measure(job, &mut saver))?;
        let first_timed = saver.first_timed.take();
        drop(saver);
        writer.tidy()?;
        // Rows that were kept from a run that drifted are as doubtful as they were.
        let earlier = writer.manifest.drift.take();
        let has_drifted =
            earlier.as_ref().is_some_and(|drift| drift.significant) && !writer.kept.is_empty();
        writer.manifest.drift = match first_timed {
            Some(first) if !has_drifted => self.drift(&first)?.or(earlier),
            _ => earlier,
        };
        // The images open their own devices, which should find the memory free.
        drop(self.measurer);
        writer.manifest.images = images(
            &self.experiment.images,
            &folder.join(IMAGES),
            &self.listener,
        );
        writer.save_manifest()?;

        let results = Results::open(folder)?;
        report::publish(
            std::slice::from_ref(&results),
            folder,
            None,
            style,
            &self.listener,
        )?;
        Ok(Results {
            notes: self.listener.notes(),
            ..results
        })
    }

    /// Measures a row again, to see whether the machine's speed changed during the run.
    fn drift(&mut self, first: &Row) -> Result<Option<Drift>> {
        let alone = self.jobs.iter().find_map(|job| {
            let planned = job
                .rows
                .iter()
                .find(|planned| planned.row.row == first.row)?;
            Some(Job {
                rows: vec![planned.clone()],
                ..job.clone()
            })
        });
        let mut last = Row::default();
        alone.map_or(Ok(()), |job| self.measurer.measure(&job, &mut last))?;
        let significant = timing::has_drifted(first, &last);
        Ok(first
            .time_ms
            .zip(last.time_ms)
            .map(|(first_ms, last_ms)| Drift {
                row: first.row,
                first_ms,
                last_ms,
                significant,
            }))
    }
}

struct RowSaver<'a> {
    writer: &'a FolderWriter,
    progress: Progress,
    first_timed: Option<Row>,
}

impl RowListener for RowSaver<'_> {
    fn advance(&mut self, row: usize, share: f64) {
        self.progress.advance(row, share);
    }

    fn finish(&mut self, finished: FinishedRow) -> Result<()> {
        self.writer.add(&finished)?;
        self.progress.finish(finished.row.row);
        if finished.row.time_ms.is_some() {
            self.first_timed.get_or_insert(finished.row);
        }
        Ok(())
    }
}

/// Keeps the last row, and saves nothing.
impl RowListener for Row {
    fn advance(&mut self, _: usize, _: f64) {}

    fn finish(&mut self, finished: FinishedRow) -> Result<()> {
        *self = finished.row;
        Ok(())
    }
}
