//! A study with its inputs read and its devices open, and the run that fills a result folder.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::images::{image_of, images};
use super::inputs::Inputs;
use super::manifest::manifest;
use super::measure::Measurer;
use super::participant::Participant;
use super::progress::RunProgress;
use super::rows::{Job, PlannedRow, jobs};
use super::{Study, estimate, sizing, timing};
use crate::base::Result;
use crate::base::listener::Listener;
use crate::base::numbers::counted;
use crate::commands::render::check_picture;
use crate::plan::crossing::check_size;
use crate::present::charts::Style;
use crate::present::report;
use crate::results::manifest::{Drift, Manifest};
use crate::results::row::Row;
use crate::results::saved::{IMAGES, Results};
use crate::results::writer::{FolderWriter, SavedRows, identity};
use crate::system::device_record::DeviceKind;
use crate::system::files::hex;
use crate::system::invocation::Invocation;
use crate::system::memory;
use crate::system::progress::spoken;
use crate::workload::scene_cache::SceneCache;

/// A lane spends much of its time on one core or waiting, so it keeps about this many busy.
const CORES_OF_A_LANE: usize = 3;
const MOST_LANES: usize = 5;
/// Each lane compiles its own shaders.
const LEAST_SECONDS_FOR_LANES: f64 = 1.0;

pub struct PreparedStudy {
    study: Study,
    manifest: Manifest,
    pub(super) jobs: Vec<Job>,
    pub(super) measurer: Measurer,
}

impl PreparedStudy {
    /// Everything that can refuse the study happens here, before a folder is touched.
    pub fn new(mut study: Study) -> Result<Self> {
        check_size(study.sweep_axes().into_iter())?;
        let mut scenes = SceneCache::new(&study.listener);
        let inputs = Inputs::read(&study.all_axes(), &mut scenes)?;
        let mut participants = Participant::all_of(&mut study)?;
        let invocation = study
            .invocation
            .take()
            .map_or_else(Invocation::of_process, Ok)?;
        let experiment = &mut study.experiment;
        for sweep in &mut experiment.sweeps {
            sizing::fit_to_devices(sweep, &participants, &inputs, &study.listener);
        }
        let jobs = jobs(&experiment.sweeps, &participants, &inputs);
        let manifest = Manifest {
            planned_rows: jobs.iter().map(|job| job.rows.len()).sum(),
            images: experiment.images.iter().map(image_of).collect(),
            inputs: inputs.files,
            ..manifest(experiment, &participants, invocation)?
        };
        for participant in &mut participants {
            participant.rate = estimate::rate(participant)?;
        }
        let mut prepared = Self {
            study,
            manifest,
            jobs,
            measurer: Measurer::new(scenes, participants),
        };
        if prepared.gains_from_lanes() {
            prepared.measurer.lanes =
                (rayon::current_num_threads() / CORES_OF_A_LANE).clamp(2, MOST_LANES);
            // One lane is slower, but better than a refusal.
            if prepared.check_memory().is_err() {
                prepared.measurer.lanes = 1;
            }
        }
        Ok(prepared)
    }

    /// Only our own tracer has a double, and on any device but a GPU it keeps the cores busy itself.
    fn gains_from_lanes(&self) -> bool {
        let participants = &self.measurer.participants;
        let untimed = self.jobs.iter().filter(|job| job.max_time.is_none());
        let seconds: f64 = self.forecasts_of(untimed).map(|(_, seconds)| seconds).sum();
        participants
            .iter()
            .all(|one| one.is_exhaustive() && one.record.kind == DeviceKind::Gpu)
            && seconds > LEAST_SECONDS_FOR_LANES
    }

    fn has_users_tracer(&self) -> bool {
        self.measurer.participants.iter().any(Participant::is_users)
    }

    /// A folder of its own for each plan, input, device and build, so that a repeat resumes. A user's
    /// tracer keeps its folder from one edit to the next.
    pub fn default_folder(&self) -> PathBuf {
        let parts = identity(&self.manifest);
        let hash = parts[..if self.has_users_tracer() {
            1
        } else {
            parts.len()
        }]
            .iter()
            .fold(Sha256::new(), |hash, (_, part)| hash.chain_update(part));
        let name = format!("{}-{}", self.study.experiment.name, &hex(hash)[..8]);
        PathBuf::from_iter(["results", "local", &name])
    }

    pub fn planned_rows(&self) -> impl Iterator<Item = &Row> {
        self.jobs
            .iter()
            .flat_map(|job| &job.rows)
            .map(|planned| &planned.row)
    }

    fn forecasts(&self) -> impl Iterator<Item = (usize, f64)> {
        self.forecasts_of(self.jobs.iter())
    }

    fn forecasts_of<'a>(
        &self,
        jobs: impl Iterator<Item = &'a Job>,
    ) -> impl Iterator<Item = (usize, f64)> {
        jobs.flat_map(|job| {
            job.rows.iter().map(|planned| {
                let participant = &self.measurer.participants[planned.participant];
                (
                    planned.row.row,
                    estimate::seconds(job, planned, participant),
                )
            })
        })
    }

    /// `12 rows on cpu: about 3 s and 0.2 GiB`.
    pub fn forecast(&self) -> String {
        let devices = self.manifest.devices.iter();
        format!(
            "{} on {}: about {} and {:.1} GiB",
            counted(self.planned_rows().count() as u64, "row"),
            devices.map(|device| &device.name).join(" and "),
            spoken(self.forecasts().map(|(_, seconds)| seconds).sum()),
            estimate::bytes(&self.jobs, &self.measurer) as f64 / f64::from(1 << 30),
        )
    }

    /// Refuses a plan that is forecast to need more memory than the process can have.
    pub fn check_memory(&self) -> Result<()> {
        for spec in &self.study.experiment.images {
            check_picture(&spec.axes, &spec.picture)?;
        }
        memory::check(estimate::bytes(&self.jobs, &self.measurer))
    }

    pub fn run(mut self, folder: &Path, style: &Style) -> Result<Results> {
        self.check_memory()?;
        let listener = &self.study.listener.clone();
        let saved_rows = if self.study.overwrite {
            SavedRows::Replace
        } else if !self.study.resume && self.has_users_tracer() {
            SavedRows::SetAside
        } else {
            SavedRows::Reuse
        };
        let mut writer = FolderWriter::open(folder, self.manifest.clone(), saved_rows, listener)?;
        // A resumed run keeps the ceilings that its earlier rows were measured against.
        for Participant { record, .. } in &mut self.measurer.participants {
            let mut devices = writer.manifest.devices.iter();
            if let Some(saved) = devices.find(|saved| saved.name == record.name) {
                record.clone_from(saved);
            }
        }
        let is_wanted = |planned: &PlannedRow| !writer.kept.contains(&planned.row.row);
        self.jobs
            .iter_mut()
            .for_each(|job| job.rows.retain(is_wanted));
        self.jobs.retain(|job| !job.rows.is_empty());
        listener.step(match writer.kept.len() as u64 {
            _ if self.jobs.is_empty() => format!(
                "Every row is already in {}. Add --overwrite to measure again.",
                folder.display()
            ),
            0 => format!("Measuring {}.", self.forecast()),
            kept => format!(
                "Resuming after {}. Measuring {}.",
                counted(kept, "row"),
                self.forecast()
            ),
        });

        let mut progress = RunProgress::new(self.forecasts(), listener);
        self.measurer
            .measure(&self.jobs, &mut progress, Some(&writer))?;
        drop(progress);
        writer.tidy()?;
        // Rows that were kept from a run that drifted are as doubtful as they were.
        let earlier = writer.manifest.drift.take();
        let has_drifted =
            earlier.as_ref().is_some_and(|drift| drift.significant) && !writer.kept.is_empty();
        writer.manifest.drift = match self.measurer.first_timed.take() {
            Some(first) if !has_drifted => self.drift(&first)?.or(earlier),
            _ => earlier,
        };
        // The images open their own devices, which should find the memory free.
        drop(self.measurer);
        let specs = &self.study.experiment.images;
        writer.manifest.images = images(specs, &folder.join(IMAGES), listener);
        writer.save_manifest()?;
        let results = Results::open(folder)?;
        report::publish(
            std::slice::from_ref(&results),
            folder,
            None,
            style,
            listener,
        )?;
        Ok(Results {
            notes: listener.notes(),
            ..results
        })
    }

    /// Measures a row again, to see whether the machine's speed changed during the run.
    fn drift(&mut self, first: &Row) -> Result<Option<Drift>> {
        let mut silent = RunProgress::new(std::iter::empty(), &Listener::default());
        for job in &mut self.jobs {
            job.rows.retain(|planned| planned.row.row == first.row);
            if !job.rows.is_empty() {
                self.measurer
                    .measure(std::slice::from_ref(job), &mut silent, None)?;
            }
        }
        let last = self.measurer.first_timed.take().unwrap_or_default();
        let times = first.time_ms.zip(last.time_ms);
        Ok(times.map(|(first_ms, last_ms)| Drift {
            row: first.row,
            first_ms,
            last_ms,
            significant: timing::has_drifted(first, &last),
        }))
    }
}
