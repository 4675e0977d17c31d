//! Rays in chunks, placed and rounded, so that memory does not grow with their number.

use rayon::prelude::*;

use crate::base::Result;
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::parallel::in_tasks;
use crate::base::source::Shared;
use crate::geometry::ray::Ray;
use crate::geometry::scene::Placement;
use crate::input::ray_file::{RayFile, RayNumbers};
use crate::judge::departure::Departure;
use crate::judge::truth::Truth;
use crate::rays::{DrawnRays, HeldRays, RayBatch, RaySource, RaySpec};

enum Supply {
    Generated(DrawnRays),
    File {
        rays: Box<RayFile>,
        placement: Placement,
    },
    Held {
        rays: Shared<HeldRays>,
        placement: Placement,
    },
}

pub struct RayStream {
    supply: Supply,
    direction_length: f64,
    next: u64,
}

impl RayStream {
    /// `placement` is the one that made the scene of `truth`.
    pub fn open(
        spec: &RaySpec,
        truth: &Truth,
        placement: Placement,
        listener: &Listener,
    ) -> Result<Self> {
        let supply = match &spec.source {
            RaySource::File(path) => Supply::File {
                rays: RayFile::open(path, listener)?.into(),
                placement,
            },
            RaySource::Held { content, .. } => Supply::Held {
                rays: content.clone(),
                placement,
            },
            &RaySource::Generated(set) => Supply::Generated(DrawnRays::new(set, truth, spec)?),
        };
        Ok(Self {
            supply,
            direction_length: spec.direction_length,
            next: 0,
        })
    }

    /// Up to `most` more rays, or `None` at the end.
    pub fn next_chunk(&mut self, most: usize) -> Result<Option<RayBatch>> {
        let first = self.next;
        let length = self.direction_length;
        let batch = match &mut self.supply {
            Supply::Generated(drawn) => drawn.batch(first, most),
            Supply::File { rays, placement } => {
                let placed = rays
                    .take(most)
                    .map(|ray| Ok(placement.apply_to_ray(&ray?, length).rounded()));
                RayBatch {
                    first,
                    rays: placed.collect::<Result<_>>()?,
                    departures: Vec::new(),
                }
                .checked()
            }
            Supply::Held { rays, placement } => {
                let count = (rays.rounded.len() - first as usize).min(most);
                let placed = |offset| {
                    placement
                        .apply_to_ray(&rays.get(first as usize + offset), length)
                        .rounded()
                };
                RayBatch {
                    first,
                    rays: match *placement == Placement::AS_IS && length == 1.0 {
                        true => rays.rounded[first as usize..][..count].to_vec(),
                        false => in_tasks(count).map(placed).collect(),
                    },
                    departures: Vec::new(),
                }
                .checked()
            }
        }?;
        self.next += batch.rays.len() as u64;
        Ok((!batch.rays.is_empty()).then_some(batch))
    }

    /// Ray `number` alone, with its departure if it leaves a surface. It must not have been passed yet.
    pub fn nth(&mut self, number: u64) -> Result<(Ray, Option<Departure>)> {
        self.next = match &self.supply {
            Supply::Generated(drawn) => number.min(drawn.spec.count),
            Supply::Held { rays, .. } => number.min(rays.rounded.len() as u64),
            Supply::File { .. } => self.next,
        };
        while let Some(batch) = self.next_chunk((number - self.next).min(1 << 16) as usize + 1)? {
            let index = (number - batch.first) as usize;
            if let Some(&ray) = batch.rays.get(index) {
                return Ok((ray, batch.departures.get(index).copied()));
            }
        }
        Err(invalid!(
            "there is no ray {number}: the {} rays are numbered from 0",
            self.next
        ))
    }
}

/// How many rays a stream will give, and what their source calls them.
pub fn ray_numbers(spec: &RaySpec, listener: &Listener) -> Result<RayNumbers> {
    Ok(RayNumbers::from_zero(match &spec.source {
        RaySource::File(path) => return RayFile::numbers(path, listener),
        RaySource::Held { content, .. } => content.rounded.len() as u64,
        RaySource::Generated(_) => spec.count,
    }))
}
