//! The rows of a plan, with everything about them that is known before measuring.

use std::time::Duration;

use super::inputs::Inputs;
use crate::Result;
use crate::device::Device;
use crate::plan::experiment::Sweep;
use crate::plan::groups::Group;
use crate::results::manifest::DeviceRecord;
use crate::results::row::Row;
use crate::tracer::{Settings, Tracer};

pub enum Contender {
    Own(Device),
    Guest(Box<dyn Tracer>),
}

impl Contender {
    pub fn tracer(&mut self) -> &mut dyn Tracer {
        match self {
            Self::Own(device) => device,
            Self::Guest(tracer) => tracer.as_mut(),
        }
    }

    pub fn wake(&mut self) -> Result<Option<f64>> {
        match self {
            Self::Own(device) => device.wake(),
            Self::Guest(_) => Ok(None),
        }
    }
}

#[derive(Clone)]
pub struct PlannedRow {
    /// Its configuration columns.
    pub row: Row,
    /// Which of the study's tracers measures it.
    pub contender: usize,
    pub settings: Settings,
}

/// A group and its rows.
#[derive(Clone)]
pub struct Job {
    pub group: Group,
    pub rows: Vec<PlannedRow>,
    /// The time allowed for sampling each row, or `None` for no timing.
    pub max_time: Option<Duration>,
}

pub const EXTERNAL: &str = "external";

/// The jobs of one sweep on the `contenders` numbered so in `records`. Rows count from `first_row`.
pub fn jobs(
    sweep: &Sweep,
    contenders: &[usize],
    records: &[DeviceRecord],
    inputs: &Inputs,
    first_row: usize,
) -> Vec<Job> {
    let mut next_row = first_row;
    let job = |group: Group| {
        let (triangles, ray_count) = inputs.size(&group);
        let shared = Row {
            scene: group.scene.source.label(),
            triangles,
            primitives: triangles,
            rays: group.rays.source.label(),
            ray_count,
            seed: group.rays.seed,
            scale: group.scene.placement.scale,
            offset: group.scene.placement.offset,
            direction_length: group.rays.direction_length,
            query: group.query.to_string(),
            cull: group.cull.to_string(),
            sweep: sweep.name.clone(),
            ..Row::default()
        };
        let mut rows = Vec::new();
        for &contender in contenders {
            let mut add = |row, settings| {
                let row = Row {
                    device: records[contender].name.clone(),
                    row: next_row,
                    ..row
                };
                rows.push(PlannedRow {
                    row,
                    contender,
                    settings,
                });
                next_row += 1;
            };
            if records[contender].kind == EXTERNAL {
                add(
                    shared.clone(),
                    Settings {
                        query: group.query,
                        cull: group.cull,
                        ..Settings::default()
                    },
                );
                continue;
            }
            for method in sweep.axes.methods(&group) {
                let Settings {
                    kernel,
                    schedule,
                    arithmetic,
                    ..
                } = &method.settings;
                let kernel = kernel.to_string();
                let schedule = schedule.to_string();
                let arithmetic = arithmetic.to_string();
                add(
                    Row {
                        epsilon: method.epsilon,
                        kernel,
                        schedule,
                        arithmetic,
                        ..shared.clone()
                    },
                    method.settings,
                );
            }
        }
        Job {
            group,
            rows,
            max_time: sweep.timing.then_some(sweep.max_time),
        }
    };
    sweep.axes.groups().into_iter().map(job).collect()
}
