//! What a study writes into its manifest before it measures anything.

use itertools::Itertools;
use serde_json::{Value, json};

use super::participant::Participant;
use crate::base::Result;
use crate::plan::axes::Axis;
use crate::plan::experiment::{Experiment, Sweep};
use crate::results::manifest::{FORMAT_VERSION, Manifest};
use crate::system::files::hash_file;
use crate::system::invocation::Invocation;

/// All but the input files and the number of rows.
pub fn manifest(
    experiment: &Experiment,
    participants: &[Participant],
    invocation: Invocation,
) -> Result<Manifest> {
    let sweeps = experiment
        .sweeps
        .iter()
        .map(|sweep| describe(sweep, participants));
    // Two tracers may share a device.
    let devices = participants.iter().map(|one| &one.record);
    Ok(Manifest {
        format_version: FORMAT_VERSION,
        version: env!("CARGO_PKG_VERSION").into(),
        build: hash_file(&invocation.program)?,
        date: format!("{:.0}", jiff::Timestamp::now()),
        command: invocation.command,
        title: experiment.title.clone(),
        question: experiment.question.clone(),
        plan: json!({ "sweeps": Value::from_iter(sweeps) }),
        charts: experiment.charts.clone(),
        interactive: experiment.interactive,
        quote: experiment.quote,
        outline: experiment.outline.clone(),
        devices: devices.unique_by(|record| &record.name).cloned().collect(),
        ..Manifest::default()
    })
}

fn describe(sweep: &Sweep, participants: &[Participant]) -> Value {
    let taking_part = participants
        .iter()
        .filter(|one| one.takes_part_in(&sweep.axes));
    let devices = Vec::from_iter(taking_part.map(|one| &one.record.name).unique());
    let mut plan = json!({ "name": sweep.name });
    for &axis in Axis::ALL {
        plan[axis.word()] = sweep.axes.json(axis);
    }
    plan[Axis::Device.word()] = json!(devices);
    plan["timing"] = json!(sweep.timing);
    plan["max_time"] = json!(sweep.timing.then_some(sweep.max_time.as_secs_f64()));
    plan
}
