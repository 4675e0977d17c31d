//! Draws the rays of a set by their numbers, and rounds them.

use std::sync::Arc;

use rayon::prelude::*;

use super::spawn::Protection;
use super::spheres::USUAL_RADII;
use super::{RaySet, RaySource, Sampler};
use crate::base::parallel::{first_where, in_tasks};
use crate::base::random::{Purpose, Random};
use crate::base::{Error, Result};
use crate::geometry::ray::Ray;
use crate::judge::departure::Departure;
use crate::judge::truth::Truth;
use crate::tracer::kernels::Kernel;
use crate::tracer::spheres::SphereTest;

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
    pub first_sphere_test: SphereTest,
    /// How far away that test's ray starts, in diameters of the scene.
    pub view_distance: f64,
    /// How far away `distant` rays start, in radii of their sphere.
    pub radii: f64,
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
            first_sphere_test: SphereTest::default(),
            radii: USUAL_RADII,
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

impl RayBatch {
    pub fn checked(self) -> Result<Self> {
        match first_where(&self.rays, |ray| !ray.is_usable()) {
            Some(index) => Err(Error::Unsupported(format!(
                "f32 cannot hold ray {} at this scale, offset and direction length",
                self.first + index as u64
            ))),
            None => Ok(self),
        }
    }
}

pub struct DrawnRays {
    sampler: Sampler,
    pub spec: RaySpec,
}

impl DrawnRays {
    pub fn new(set: RaySet, truth: &Truth, spec: &RaySpec) -> Result<Self> {
        if set.is_aimed_at_triangles() && truth.scene().triangles.is_empty() {
            return Err(Error::Unsupported(format!(
                "`{set}` rays need triangles; for spheres try outline, distant, close, inside or surface"
            )));
        }
        Ok(Self {
            sampler: set.sampler()(truth, spec)?,
            spec: spec.clone(),
        })
    }

    /// Up to `most` rays, from number `first` on.
    pub fn batch(&self, first: u64, most: usize) -> Result<RayBatch> {
        let length = self.spec.direction_length;
        let ray = |offset: usize| {
            let number = first + offset as u64;
            let aim = (self.sampler)(
                number,
                &mut Random::new(Purpose::Rays, self.spec.seed, number),
            );
            let (origin, direction) = aim.line;
            let ray = Ray::rounding(origin, direction * length);
            let ray = aim.interval.map_or(ray, |[near, far]| {
                ray.within((near / length) as f32, (far / length) as f32)
            });
            (ray, aim.departure)
        };
        let count = (self.spec.count - first).min(most as u64) as usize;
        let offsets = in_tasks(count);
        // Room for departures would slow down every other set.
        let (rays, departures): (_, Vec<_>) = match count == 0 || ray(0).1.is_none() {
            true => (offsets.map(|offset| ray(offset).0).collect(), Vec::new()),
            false => offsets.map(ray).unzip(),
        };
        let departures = departures.into_par_iter().flatten().collect();
        RayBatch {
            first,
            rays,
            departures,
        }
        .checked()
    }
}

impl RaySet {
    /// Its first `count` rays, with unit directions.
    pub(crate) fn first(self, count: usize, truth: &Truth, seed: u64) -> Result<Vec<Ray>> {
        let spec = RaySpec::new(RaySource::Generated(self), count as u64, seed);
        Ok(DrawnRays::new(self, truth, &spec)?.batch(0, count)?.rays)
    }
}
