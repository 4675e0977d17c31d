//! A study with its inputs read and its devices open, and the run that fills a result folder.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::inputs::{Inputs, hash_file, hex};
use super::measure::{Bench, Listener};
use super::progress::Progress;
use super::rows::{Contender, EXTERNAL, Job, jobs};
use super::stage::{Stage, open_device};
use super::{Study, estimate};
use crate::charts::Style;
use crate::numbers::counted;
use crate::plan::axes::Axis;
use crate::plan::experiment::{Experiment, Sweep};
use crate::plan::groups::check_size;
use crate::render::{self, Picture};
use crate::results::manifest::{DeviceRecord, Drift, FORMAT_VERSION, Image, Manifest};
use crate::results::row::Row;
use crate::results::saved::{IMAGES, Results};
use crate::results::writer::{Finished, Writer, identity};
use crate::tracer::Tracer;
use crate::{Error, Result, report, timing};

pub struct Prepared {
    experiment: Experiment,
    overwrite: bool,
    manifest: Manifest,
    jobs: Vec<Job>,
    pub(super) bench: Bench,
    /// Each contender's tests per second, for forecasts.
    rates: Vec<f64>,
    /// Which contender each value of `--device` led to.
    choices: Vec<(String, usize)>,
}

impl Prepared {
    /// Everything that can refuse the study happens here, before a folder is touched.
    pub fn new(
        Study {
            experiment,
            guests,
            overwrite,
        }: Study,
    ) -> Result<Self> {
        let sweeps = &experiment.sweeps;
        check_size(sweeps.iter().map(|sweep| &sweep.axes))?;
        let all_axes = Vec::from_iter(
            sweeps
                .iter()
                .map(|sweep| &sweep.axes)
                .chain(experiment.images.iter().map(|image| &image.axes)),
        );
        let mut stage = Stage::default();
        let inputs = Inputs::read(&all_axes, &mut stage)?;

        let mut contenders = Vec::new();
        let mut records = Vec::<DeviceRecord>::new();
        let mut choices = Vec::new();
        for choice in all_axes.iter().flat_map(|axes| &axes.device) {
            if choices.iter().any(|(known, _)| known == choice) {
                continue;
            }
            let mut device = open_device(choice)?;
            // Rows tell devices apart by name, so one name is one device.
            let index = records
                .iter()
                .position(|record| record.name == device.name())
                .unwrap_or(records.len());
            if index == records.len() {
                records.push(device.describe(sweeps.iter().any(|sweep| sweep.timing))?);
                contenders.push(Contender::Own(device));
            }
            choices.push((choice.clone(), index));
        }
        let first_guest = records.len();
        for guest in guests {
            if records.iter().any(|record| record.name == guest.name()) {
                return Err(Error::Input(format!(
                    "two tracers are called `{}`; rename one",
                    guest.name()
                )));
            }
            records.push(DeviceRecord {
                name: guest.name(),
                kind: EXTERNAL.into(),
                ..DeviceRecord::default()
            });
            contenders.push(Contender::Guest(guest));
        }

        let mut all_jobs = Vec::new();
        let mut rows = 0;
        let mut plan = Vec::new();
        for sweep in sweeps {
            let chosen = |index: &usize| {
                *index >= first_guest
                    || choices
                        .iter()
                        .any(|(choice, to)| to == index && sweep.axes.device.contains(choice))
            };
            let chosen = Vec::from_iter((0..records.len()).filter(chosen));
            let sweep_jobs = jobs(sweep, &chosen, &records, &inputs, rows);
            rows += sweep_jobs.iter().map(|job| job.rows.len()).sum::<usize>();
            all_jobs.extend(sweep_jobs);
            plan.push(describe(
                sweep,
                chosen
                    .iter()
                    .map(|&index| records[index].name.as_str())
                    .collect(),
            ));
        }
        let manifest = Manifest {
            plan: json!({ "sweeps": plan }),
            planned_rows: rows,
            devices: records.clone(),
            inputs: inputs.files,
            ..heading(&experiment)?
        };
        let rates = contenders
            .iter_mut()
            .map(estimate::rate)
            .collect::<Result<_>>()?;
        let bench = Bench::new(stage, contenders, records);
        Ok(Self {
            experiment,
            overwrite,
            manifest,
            jobs: all_jobs,
            bench,
            rates,
            choices,
        })
    }

    /// A folder of its own for each plan, input, device and build, so that a repeat resumes.
    pub fn default_folder(&self) -> PathBuf {
        let hash = identity(&self.manifest)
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
                (
                    planned.row.row,
                    estimate::seconds(job, planned, &self.rates),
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

    pub fn run(mut self, folder: &Path, style: &Style) -> Result<Results> {
        let mut writer = Writer::open(folder, self.manifest.clone(), self.overwrite)?;
        self.bench.records.clone_from(&writer.manifest.devices);
        self.jobs.iter_mut().for_each(|job| {
            job.rows
                .retain(|planned| !writer.kept.contains(&planned.row.row))
        });
        self.jobs.retain(|job| !job.rows.is_empty());
        match (writer.kept.len(), self.jobs.is_empty()) {
            (_, true) => eprintln!(
                "Every row is already in {}. Add --overwrite to measure again.",
                folder.display()
            ),
            (0, _) => eprintln!("Measuring {}.", self.forecast()),
            (kept, _) => eprintln!(
                "Resuming after {}. Measuring {}.",
                counted(kept as u64, "row"),
                self.forecast()
            ),
        }

        let mut saver = Saver {
            writer: &writer,
            progress: Progress::new(self.forecasts()),
            first_timed: None,
        };
        self.jobs
            .iter()
            .try_for_each(|job| self.bench.measure(job, &mut saver))?;
        let first_timed = saver.first_timed.take();
        drop(saver);
        writer.tidy(|_| true)?;
        if let Some(first) = first_timed {
            writer.manifest.drift = self.drift(&first)?;
        }
        writer.manifest.images = self.images(&folder.join(IMAGES));
        writer.save_manifest()?;

        let results = Results::open(folder)?;
        report::publish(std::slice::from_ref(&results), folder, style)?;
        Ok(results)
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
        alone.map_or(Ok(()), |job| self.bench.measure(&job, &mut last))?;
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

    /// An image that cannot be made costs the report that image, and nothing else.
    fn images(&mut self, folder: &Path) -> Vec<Image> {
        let mut images = Vec::new();
        for spec in &self.experiment.images {
            let chosen = self
                .choices
                .iter()
                .find(|(choice, _)| *choice == spec.axes.device[0]);
            let Some(Contender::Own(device)) =
                chosen.map(|&(_, index)| &mut self.bench.contenders[index])
            else {
                continue;
            };
            let file = format!("{}.png", spec.name);
            let picture = Picture {
                view: spec.view,
                size: spec.size,
                ..Picture::default()
            };
            match render::render(device, &spec.axes, &picture, &folder.join(&file)) {
                Ok(_) => images.push(Image {
                    file,
                    caption: spec.caption.clone(),
                }),
                Err(error) => eprintln!("The image `{}` is left out: {error}", spec.name),
            }
        }
        images
    }
}

fn describe(sweep: &Sweep, devices: Value) -> Value {
    let mut plan = Map::from_iter([("name".into(), json!(sweep.name))]);
    plan.extend(
        Axis::ALL
            .iter()
            .map(|&axis| (axis.to_string(), sweep.axes.values(axis))),
    );
    plan.extend([
        (Axis::Device.to_string(), devices),
        ("timing".into(), json!(sweep.timing)),
        (
            "max_time".into(),
            json!(sweep.timing.then_some(sweep.max_time.as_secs_f64())),
        ),
    ]);
    plan.into()
}

/// The parts of the manifest that need no device.
fn heading(experiment: &Experiment) -> Result<Manifest> {
    let program = std::env::current_exe()
        .map_err(|cause| Error::Failed(format!("cannot find this program: {cause}")))?;
    let name = program.file_stem().unwrap_or_default().to_owned();
    let words = Vec::from_iter(
        [name]
            .into_iter()
            .chain(std::env::args_os().skip(1))
            .map(|word| word.to_string_lossy().into_owned()),
    );
    Ok(Manifest {
        format_version: FORMAT_VERSION,
        version: env!("CARGO_PKG_VERSION").into(),
        build: hash_file(&program)?,
        date: format!("{:.0}", jiff::Timestamp::now()),
        command: Vec::from_iter(words.iter().map(|word| crate::words::shell_word(word))).join(" "),
        title: experiment.title.clone(),
        question: experiment.question.clone(),
        charts: experiment.charts.clone(),
        interactive: experiment.interactive,
        quote: experiment.quote,
        ..Manifest::default()
    })
}

struct Saver<'a> {
    writer: &'a Writer,
    progress: Progress,
    first_timed: Option<Row>,
}

impl Listener for Saver<'_> {
    fn advance(&mut self, row: usize, share: f64) {
        self.progress.advance(row, share);
    }

    fn finish(&mut self, finished: Finished) -> Result<()> {
        self.writer.add(&finished)?;
        self.progress.finish(finished.row.row);
        if finished.row.time_ms.is_some() {
            self.first_timed.get_or_insert(finished.row);
        }
        Ok(())
    }
}

/// Keeps the last row, and saves nothing.
impl Listener for Row {
    fn advance(&mut self, _: usize, _: f64) {}

    fn finish(&mut self, finished: Finished) -> Result<()> {
        *self = finished.row;
        Ok(())
    }
}
