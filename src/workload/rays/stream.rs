//! Rays in chunks, placed and rounded, so that memory does not grow with their number.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::{RaySource, Sampler};
use crate::base::random::{Purpose, Random};
use crate::base::{Error, Result, pipes};
use crate::geometry::ray::Ray;
use crate::geometry::scene::{Placement, Scene};
use crate::input::ray_file::RayFile;
use crate::judge::departure::Departure;
use crate::judge::truth::Truth;
use crate::tracer::kernels::Kernel;
use crate::workload::spawn::Protection;

/// Which rays to send through a placed scene.
#[derive(Debug, Clone, PartialEq)]
pub struct RaySpec {
    pub source: RaySource,
    /// A file keeps its own count.
    pub count: u64,
    pub seed: u64,
    pub direction_length: f64,
    /// For `bounce` rays: how they are protected, and the built-in test that finds where they start.
    pub protection: Protection,
    pub first_test: Kernel,
    /// How far away that test's ray starts, in diameters of the scene.
    pub view_distance: f64,
    /// If given, `faces` and `bounce` rays go to these triangles alone, and to each alike. It is not empty.
    pub targets: Option<Arc<[u32]>>,
}

impl RaySpec {
    /// With unit directions, and everything else as usual.
    pub fn new(source: RaySource, count: u64, seed: u64) -> Self {
        Self {
            source,
            count,
            seed,
            direction_length: 1.0,
            protection: Protection::default(),
            first_test: Kernel::default(),
            view_distance: 1.0,
            targets: None,
        }
    }
}

/// Rays that follow each other.
#[derive(Debug, Default, PartialEq)]
pub struct RayBatch {
    /// The number of the first.
    pub first: u64,
    pub rays: Vec<Ray>,
    /// One for each ray if the rays leave a surface, and otherwise none.
    pub departures: Vec<Departure>,
}

enum Supply {
    Generated {
        sampler: Sampler,
        seed: u64,
        count: u64,
    },
    File {
        rays: Box<RayFile>,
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
    pub fn open(spec: &RaySpec, truth: &Truth, placement: Placement) -> Result<Self> {
        let supply = match &spec.source {
            RaySource::File(path) => Supply::File {
                rays: RayFile::open(path)?.into(),
                placement,
            },
            RaySource::Generated(set) => {
                let sampler = (set.sampler)(truth, spec)?;
                Supply::Generated {
                    sampler,
                    seed: spec.seed,
                    count: spec.count,
                }
            }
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
        let (rays, departures): (Vec<Ray>, _) = match &mut self.supply {
            Supply::Generated {
                sampler,
                seed,
                count,
            } => draw(
                sampler,
                *seed,
                first..(*count).min(first + most as u64),
                length,
            ),
            Supply::File { rays, placement } => {
                let placed = rays
                    .take(most)
                    .map(|ray| Ok(placement.apply_to_ray(&ray?, length).rounded()));
                (placed.collect::<Result<_>>()?, Vec::new())
            }
        };
        if let Some(index) = rays.iter().position(|ray| !ray.is_usable()) {
            return Err(Error::Unsupported(format!(
                "f32 cannot hold ray {} at this scale, offset and direction length",
                first + index as u64
            )));
        }
        self.next += rays.len() as u64;
        Ok((!rays.is_empty()).then_some(RayBatch {
            first,
            rays,
            departures,
        }))
    }

    /// Ray `number` alone, with its departure if it leaves a surface.
    pub fn nth(mut self, number: u64) -> Result<(Ray, Option<Departure>)> {
        if let Supply::Generated { count, .. } = self.supply {
            self.next = number.min(count);
        }
        while let Some(batch) = self.next_chunk((number - self.next).min(1 << 16) as usize + 1)? {
            let index = (number - batch.first) as usize;
            if let Some(&ray) = batch.rays.get(index) {
                return Ok((ray, batch.departures.get(index).copied()));
            }
        }
        Err(Error::Input(format!(
            "there is no ray {number}: the {} rays are numbered from 0",
            self.next
        )))
    }
}

fn draw(
    sampler: &Sampler,
    seed: u64,
    numbers: Range<u64>,
    length: f64,
) -> (Vec<Ray>, Vec<Departure>) {
    let ray = |offset: usize| {
        let number = numbers.start + offset as u64;
        let aim = sampler(number, &mut Random::new(Purpose::Rays, seed, number));
        let (origin, direction) = aim.line;
        let ray = Ray::new(
            origin.as_vec3().into(),
            (direction * length).as_vec3().into(),
        );
        let ray = aim.interval.map_or(ray, |[near, far]| {
            ray.within((near / length) as f32, (far / length) as f32)
        });
        (ray, aim.departure)
    };
    let offsets = (0..(numbers.end - numbers.start) as usize).into_par_iter();
    // Room for departures would slow down every other set.
    if numbers.is_empty() || ray(0).1.is_none() {
        return (offsets.map(|offset| ray(offset).0).collect(), Vec::new());
    }
    let (rays, departures): (_, Vec<_>) = offsets.map(ray).unzip();
    (rays, departures.into_iter().flatten().collect())
}

/// The first `count` rays of a set such as `random`, or of a ray file: anything that `--rays` takes.
pub fn generate(scene: &Scene, set_or_path: &str, count: usize, seed: u64) -> Result<Vec<Ray>> {
    let source = RaySource::parse(set_or_path, "".as_ref())?;
    let spec = RaySpec::new(source, count as u64, seed);
    let chunk = RayStream::open(&spec, &Truth::new(scene), Placement::AS_IS)
        .and_then(|mut rays| rays.next_chunk(count));
    spec.source.path().into_iter().for_each(pipes::forget);
    Ok(chunk?.unwrap_or_default().rays)
}
