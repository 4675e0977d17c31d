//! A tracer as it takes part in a study. Ours and the others differ mostly in how they join.

use std::time::Duration;

use super::clock_check::Distrust;
use super::timing::milliseconds;
use super::{Study, clock_trial};
use crate::base::error::invalid;
use crate::base::statistics::median;
use crate::base::words::Query;
use crate::base::{Error, Result};
use crate::devices::device::Device;
use crate::devices::driver::DriverTree;
use crate::devices::named::NamedTracer;
use crate::devices::open::OpenTracer;
use crate::geometry::scene::Scene;
use crate::plan::axes::Axes;
use crate::system::device_record::{DeviceKind, DeviceRecord};
use crate::tracer::cpu;
use crate::tracer::interface::Tracer;
use crate::tracer::loops::Loop;
use crate::workload::spec::SceneSpec;

/// Preparation is repeated for a median, as long as that stays this cheap.
const PREPARE_BUDGET: Duration = Duration::from_millis(300);
const PREPARE_SAMPLES: usize = 5;

pub struct Participant {
    pub open: Box<dyn OpenTracer>,
    /// The value of `--tracer` that leads to it. One that joined through the library has none.
    named: Option<NamedTracer>,
    /// Its device, or for a user's tracer itself.
    pub record: DeviceRecord,
    /// Its tests per second, for forecasts.
    pub rate: f64,
    /// The values of `--device` that lead to it.
    choices: Vec<String>,
    /// The scene that it holds, whether that was timed, and what it cost.
    prepared: Option<(SceneSpec, bool, Preparation)>,
    /// What the trial of its clock showed for each query.
    trials: Vec<(Query, Option<Distrust>)>,
}

/// What a tracer spent on a scene, as far as that is known.
#[derive(Clone, Copy)]
pub struct Preparation {
    pub time_ms: Option<f64>,
    pub tree_bytes: Option<u64>,
}

impl Participant {
    fn new(open: Box<dyn OpenTracer>, named: Option<&NamedTracer>, record: DeviceRecord) -> Self {
        Self {
            open,
            named: named.cloned(),
            record,
            rate: f64::INFINITY,
            choices: Vec::new(),
            prepared: None,
            trials: Vec::new(),
        }
    }

    /// Opens every tracer that the study names, and takes over those that it was given.
    pub fn all_of(study: &mut Study) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        let is_wanted = |named: &&NamedTracer| match named {
            NamedTracer::Exhaustive => study.exhaustive,
            NamedTracer::Driver | NamedTracer::CpuTree => {
                study.exhaustive || !study.trees_are_unasked
            }
            NamedTracer::Program(_) | NamedTracer::Function(..) => true,
        };
        for axes in study.all_axes() {
            for named in axes.tracer.iter().filter(is_wanted) {
                if named.takes_a_device() {
                    for choice in &axes.device {
                        Self::add_on_device(&mut all, named, choice, study)?;
                    }
                } else if !all.iter().any(|known| known.is(named)) {
                    let open = named.open("", study.timeout, &study.listener)?;
                    let mut record = users_record(&all, named.to_string())?;
                    record.program = open.program()?;
                    if !named.is_users() {
                        record.driver = cpu::description();
                    }
                    all.push(Self::new(open, Some(named), record));
                }
            }
        }
        for tracer in study.tracers.drain(..) {
            let record = users_record(&all, tracer.name())?;
            all.push(Self::new(Box::new(tracer), None, record));
        }
        if all.is_empty() {
            return Err(invalid!(
                "the study has no tracer; add yours, or leave the exhaustive one on"
            ));
        }
        let uses_matrices = |axes: &Axes| axes.schedule.contains(&Loop::Matrix);
        if study.sweep_axes().into_iter().any(uses_matrices) {
            Self::record_matrices(&mut all)?;
        }
        Ok(all)
    }

    fn add_on_device(
        all: &mut Vec<Self>,
        named: &NamedTracer,
        choice: &String,
        study: &Study,
    ) -> Result<()> {
        let is_chosen = |known: &Self| known.is(named) && known.choices.contains(choice);
        if all.iter().any(is_chosen) {
            return Ok(());
        }
        let mut device = Device::open_with(choice, &study.listener)?;
        // Rows tell devices apart by name, so one name is one device, with one record.
        let name = device.name();
        let is_same_device = |known: &Self| known.record.name == name;
        let is_same = |known: &Self| known.is(named) && is_same_device(known);
        let index = match all.iter().position(is_same) {
            Some(index) => index,
            None => {
                let record = match all.iter().find(|known| is_same_device(known)) {
                    Some(known) if known.record.kind == DeviceKind::External => {
                        return Err(namesakes(&name));
                    }
                    Some(known) => known.record.clone(),
                    None => device.describe(study.is_timed())?,
                };
                let open: Box<dyn OpenTracer> = match named {
                    NamedTracer::Driver => Box::new(DriverTree::of(&device)),
                    _ => Box::new(device),
                };
                all.push(Self::new(open, Some(named), record));
                all.len() - 1
            }
        };
        all[index].choices.push(choice.clone());
        Ok(())
    }

    /// Probes each device's cooperative matrices, and notes the outcome in every record of it.
    fn record_matrices(all: &mut [Self]) -> Result<()> {
        for index in 0..all.len() {
            if let Some(matrices) = all[index].open.matrices()? {
                let name = all[index].record.name.clone();
                for one in all.iter_mut().filter(|one| one.record.name == name) {
                    one.record.matrices = Some(matrices.clone());
                }
            }
        }
        Ok(())
    }

    /// Makes a second one for another thread, which calls the result. `None` if its tracer has no double.
    pub fn double(&mut self) -> Option<impl FnOnce() -> Self + Send + use<>> {
        let (open, record) = (self.open.double()?, self.record.clone());
        Some(move || Self::new(open, None, record))
    }

    fn is(&self, named: &NamedTracer) -> bool {
        self.named.as_ref() == Some(named)
    }

    pub fn is_exhaustive(&self) -> bool {
        self.is(&NamedTracer::Exhaustive)
    }

    /// Whether its code is a user's, which may load more than we can see.
    pub fn is_users(&self) -> bool {
        self.named.as_ref().is_none_or(NamedTracer::is_users)
    }

    /// As in the column `tracer`.
    pub fn name(&self) -> String {
        let named = self.named.as_ref();
        named.map_or_else(|| self.record.name.clone(), NamedTracer::to_string)
    }

    pub fn takes_part_in(&self, axes: &Axes) -> bool {
        let is_on_device = self.choices.iter().any(|one| axes.device.contains(one));
        self.named.as_ref().is_none_or(|named| {
            axes.tracer.contains(named) && (!named.takes_a_device() || is_on_device)
        })
    }

    /// Gives it the scene of `spec`, and says what that cost. It takes the time if it `is_timed`.
    pub fn prepare(
        &mut self,
        spec: &SceneSpec,
        scene: &Scene,
        is_timed: bool,
    ) -> Result<Preparation> {
        if let Some((held, was_timed, preparation)) = &self.prepared
            && (held, *was_timed) == (spec, is_timed)
        {
            return Ok(*preparation);
        }
        self.prepared = None;
        let mut times = Vec::from_iter(self.prepare_once(scene, is_timed)?);
        while (1..PREPARE_SAMPLES).contains(&times.len())
            && times.iter().sum::<f64>() < milliseconds(PREPARE_BUDGET)
        {
            times.extend(self.prepare_once(scene, is_timed)?);
        }
        self.open.tracer().check_prepared()?;
        let preparation = Preparation {
            time_ms: (!times.is_empty()).then(|| median(&times)),
            tree_bytes: self.open.tree_bytes(),
        };
        self.prepared = Some((spec.clone(), is_timed, preparation));
        Ok(preparation)
    }

    /// Its tracer, which is then no longer known to hold any scene.
    pub fn for_other_scenes(&mut self) -> &mut dyn Tracer {
        self.prepared = None;
        self.open.tracer()
    }

    /// What speaks against its clock. The trial is held once for each query, which may have code of its own.
    pub fn try_clock(&mut self, query: Query) -> Option<Distrust> {
        if let Some((_, outcome)) = self.trials.iter().find(|trial| trial.0 == query) {
            return outcome.clone();
        }
        self.prepared = None;
        // A tracer may well refuse a scene that it was not written for.
        let outcome = clock_trial::hold(self.open.as_mut(), query).ok().flatten();
        self.trials.push((query, outcome.clone()));
        outcome
    }

    fn prepare_once(&mut self, scene: &Scene, is_timed: bool) -> Result<Option<f64>> {
        match is_timed {
            true => Ok(self.open.timed_prepare(scene)?.map(milliseconds)),
            false => self.open.tracer().prepare(scene).map(|()| None),
        }
    }
}

fn users_record(all: &[Participant], name: String) -> Result<DeviceRecord> {
    if all.iter().any(|known| known.record.name == name) {
        return Err(namesakes(&name));
    }
    Ok(DeviceRecord {
        name,
        kind: DeviceKind::External.into(),
        ..DeviceRecord::default()
    })
}

fn namesakes(name: &str) -> Error {
    invalid!("two tracers are called `{name}`; rename one")
}
