//! A tracer as it takes part in a study. Ours and a user's differ only in how they join.

use std::time::{Duration, Instant};

use super::timing::milliseconds;
use crate::base::statistics::median;
use crate::base::{Error, Result};
use crate::geometry::scene::Scene;
use crate::plan::axes::Axes;
use crate::tracer::device::open_device;
use crate::tracer::device_record::{DeviceKind, DeviceRecord};
use crate::tracer::interface::Tracer;
use crate::workload::spec::SceneSpec;

/// Preparation is repeated for a median, as long as that stays this cheap.
const PREPARE_BUDGET: Duration = Duration::from_millis(300);
const PREPARE_SAMPLES: usize = 5;

pub struct Participant {
    pub tracer: Box<dyn Tracer>,
    pub record: DeviceRecord,
    /// The values of `--device` that lead to it.
    choices: Vec<String>,
    /// The scene that it holds, and how long that took to prepare if it was timed.
    prepared: Option<(SceneSpec, Option<f64>)>,
}

impl Participant {
    fn new(tracer: Box<dyn Tracer>, record: DeviceRecord) -> Self {
        Self {
            tracer,
            record,
            choices: Vec::new(),
            prepared: None,
        }
    }

    /// Adds our tracer on the device that `choice` names, unless it is there already.
    pub fn add_device(all: &mut Vec<Self>, choice: &String, is_timed: bool) -> Result<()> {
        if all.iter().any(|known| known.choices.contains(choice)) {
            return Ok(());
        }
        let mut device = open_device(choice)?;
        // Rows tell devices apart by name, so one name is one device.
        let index = match all
            .iter()
            .position(|known| known.record.name == device.name())
        {
            Some(index) => index,
            None => {
                let record = device.describe(is_timed)?;
                all.push(Self::new(Box::new(device), record));
                all.len() - 1
            }
        };
        all[index].choices.push(choice.clone());
        Ok(())
    }

    /// Adds a user's tracer.
    pub fn add_external(all: &mut Vec<Self>, tracer: Box<dyn Tracer>) -> Result<()> {
        let name = tracer.name();
        if all.iter().any(|known| known.record.name == name) {
            return Err(Error::Input(format!(
                "two tracers are called `{name}`; rename one"
            )));
        }
        let record = DeviceRecord {
            name,
            kind: DeviceKind::External,
            ..DeviceRecord::default()
        };
        all.push(Self::new(tracer, record));
        Ok(())
    }

    /// Decides which rows it gets. From then on, each row says this for itself.
    pub fn is_external(&self) -> bool {
        self.record.kind == DeviceKind::External
    }

    pub fn takes_part_in(&self, axes: &Axes) -> bool {
        self.is_external()
            || self
                .choices
                .iter()
                .any(|choice| axes.device.contains(choice))
    }

    /// Gives it the scene of `spec`, and says how many milliseconds that takes if it `is_timed`.
    pub fn prepare(
        &mut self,
        spec: &SceneSpec,
        scene: &Scene,
        is_timed: bool,
    ) -> Result<Option<f64>> {
        if let Some((held, time)) = &self.prepared
            && held == spec
            && time.is_some() == is_timed
        {
            return Ok(*time);
        }
        self.prepared = None;
        let mut times = Vec::new();
        let wants_more = |times: &[f64]| {
            is_timed
                && times.len() < PREPARE_SAMPLES
                && times.iter().sum::<f64>() < milliseconds(PREPARE_BUDGET)
        };
        while times.is_empty() || wants_more(&times) {
            let start = Instant::now();
            self.tracer.prepare(scene)?;
            times.push(milliseconds(start.elapsed()));
        }
        self.tracer.check_prepared()?;
        let time = is_timed.then(|| median(&times));
        self.prepared = Some((spec.clone(), time));
        Ok(time)
    }
}
