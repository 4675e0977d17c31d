//! The rows of a plan, with everything about them that is known before measuring.

use std::time::Duration;

use super::inputs::Inputs;
use super::participant::Participant;
use crate::plan::axes::{Axes, Configuration};
use crate::plan::axis::Level;
use crate::plan::experiment::Sweep;
use crate::results::row::Row;
use crate::tracer::interface::Settings;
use crate::tracer::named::NamedTracer;
use crate::workload::spec::Workload;

#[derive(Clone)]
pub struct PlannedRow {
    /// Its configuration columns.
    pub row: Row,
    /// Which of the study's participants measures it.
    pub participant: usize,
    pub settings: Settings,
}

/// A workload and its rows.
#[derive(Clone)]
pub struct Job {
    pub workload: Workload,
    /// About how much memory its scene takes.
    pub scene_bytes: u64,
    pub rows: Vec<PlannedRow>,
    /// The time allowed for sampling each row, or `None` for no timing.
    pub max_time: Option<Duration>,
}

/// The jobs of all sweeps, with their rows numbered from 0.
pub fn jobs(sweeps: &[Sweep], participants: &[Participant], inputs: &Inputs) -> Vec<Job> {
    let mut jobs = Vec::new();
    for sweep in sweeps {
        let workloads = sweep.axes.workloads();
        jobs.extend(
            workloads
                .iter()
                .map(|values| job(sweep, values, participants, inputs)),
        );
    }
    for (number, planned) in jobs.iter_mut().flat_map(|job| &mut job.rows).enumerate() {
        planned.row.row = number;
    }
    jobs
}

fn job(
    sweep: &Sweep,
    values: &Configuration,
    participants: &[Participant],
    inputs: &Inputs,
) -> Job {
    let workload = values.workload();
    let (triangles, ray_count) = inputs.size(&workload);
    let mut rows = Vec::new();
    for (index, participant) in participants.iter().enumerate() {
        if !participant.takes_part_in(&sweep.axes) {
            continue;
        }
        for (row, settings) in ways_to_trace(participant, &sweep.axes, values) {
            let row = Row {
                triangles,
                primitives: triangles,
                ray_count,
                device: participant.record.name.clone(),
                tracer: participant.name(),
                sweep: sweep.name.clone(),
                ..row
            };
            rows.push(PlannedRow {
                row,
                participant: index,
                settings,
            });
        }
    }
    Job {
        scene_bytes: inputs.scene_bytes(&workload),
        workload,
        rows,
        max_time: sweep.timing.then_some(sweep.max_time),
    }
}

/// Our tracer has a row for each method. Any other has one row, and no method.
fn ways_to_trace(
    participant: &Participant,
    axes: &Axes,
    workload: &Configuration,
) -> Vec<(Row, Settings)> {
    if !participant.open.is_exhaustive() {
        let settings = workload.without_method().settings();
        return vec![(Row::planned(workload, Level::Device), settings)];
    }
    let way = |method: &Configuration| (Row::planned(method, Level::Method), method.settings());
    let ours = Configuration {
        tracer: NamedTracer::Exhaustive,
        ..workload.clone()
    };
    axes.methods(&ours).iter().map(way).collect()
}
