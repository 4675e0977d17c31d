//! The rows of a plan, with everything about them that is known before measuring.

use std::time::Duration;

use super::inputs::Inputs;
use super::participant::Participant;
use crate::devices::named::NamedTracer;
use crate::plan::axes::{Axes, Configuration};
use crate::plan::axis::Level;
use crate::plan::experiment::Sweep;
use crate::results::row::Row;
use crate::tracer::cpu_tree::CPU_TREE;
use crate::tracer::interface::Settings;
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

impl Job {
    pub fn ray_count(&self) -> u64 {
        self.rows.first().map_or(0, |planned| planned.row.ray_count)
    }
}

/// The jobs of all sweeps, with their rows numbered from 0.
pub fn jobs(sweeps: &[Sweep], participants: &[Participant], inputs: &Inputs) -> Vec<Job> {
    let mut jobs = Vec::new();
    for sweep in sweeps {
        for values in &sweep.axes.workloads() {
            jobs.extend(jobs_of(sweep, values, participants, inputs));
        }
    }
    for (number, planned) in jobs.iter_mut().flat_map(|job| &mut job.rows).enumerate() {
        planned.row.row = number;
    }
    jobs
}

/// One job, unless each kernel starts its own `bounce` rays.
fn jobs_of(
    sweep: &Sweep,
    values: &Configuration,
    participants: &[Participant],
    inputs: &Inputs,
) -> Vec<Job> {
    let mut jobs: Vec<Job> = Vec::new();
    for (index, participant) in participants.iter().enumerate() {
        if !participant.takes_part_in(&sweep.axes) {
            continue;
        }
        for (row, method) in ways_to_trace(participant, &sweep.axes, values) {
            let workload = method.workload();
            let (triangles, ray_count) = inputs.size(&workload);
            let planned = PlannedRow {
                row: Row {
                    triangles,
                    primitives: triangles,
                    ray_count,
                    device: participant.record.name.clone(),
                    tracer: participant.name(),
                    sweep: sweep.name.clone(),
                    ..row
                },
                participant: index,
                settings: method.settings(),
            };
            match jobs.iter_mut().find(|job| job.workload == workload) {
                Some(job) => job.rows.push(planned),
                None => jobs.push(Job {
                    scene_bytes: inputs.scene_bytes(&workload),
                    workload,
                    rows: vec![planned],
                    max_time: sweep.timing.then_some(sweep.max_time),
                }),
            }
        }
    }
    jobs
}

/// Our tracer has a row for each method, and `cpu-tree` for each box test. Any other has one row.
fn ways_to_trace(
    participant: &Participant,
    axes: &Axes,
    workload: &Configuration,
) -> Vec<(Row, Configuration)> {
    if !participant.is_users() && participant.name() == CPU_TREE {
        return axes
            .trees(workload)
            .map(|way| (Row::of_tree(&way), way))
            .collect();
    }
    if !participant.is_exhaustive() {
        let row = Row::planned(workload, Level::Device);
        return vec![(row, workload.without_method())];
    }
    let way = |method: Configuration| (Row::planned(&method, Level::Method), method);
    let ours = Configuration {
        tracer: NamedTracer::Exhaustive,
        ..workload.clone()
    };
    axes.methods(&ours).into_iter().map(way).collect()
}
