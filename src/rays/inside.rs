//! Origins inside a closed mesh. Every ray from there truly hits, so each miss is a leak.

use glam::DVec3;
use rayon::prelude::*;

use super::{MakeSampler, spheres};
use crate::base::Error;
use crate::base::random::{Purpose, Random};
use crate::base::words::Cull;
use crate::geometry::ray::Ray;
use crate::geometry::scene::Scene;
use crate::geometry::shapes::Shape;
use crate::geometry::topology::Topology;
use crate::judge::truth::Truth;

pub(super) const INSIDE: MakeSampler = |truth, spec| {
    let interior = Interior::find(truth, &truth.scene().topology(), spec.seed);
    if interior.is_none() && truth.scene().sphere_count() > 0 {
        return spheres::inside(truth);
    }
    let interior = interior.ok_or_else(|| {
        Error::Unsupported(
            "`inside` rays need a mesh that is closed, and has room inside, after rounding".into(),
        )
    })?;
    Ok(Box::new(move |_, random| {
        (interior.point(random), random.direction()).into()
    }))
};

const BALLS: usize = 64;
/// Enough to find room in a shell that fills a ten-thousandth of its box.
const ATTEMPTS: u64 = 1 << 17;

/// Balls, as centre and radius, whose points are inside the mesh even after rounding.
pub struct Interior(Vec<(DVec3, f64)>);

impl Interior {
    pub fn find(truth: &Truth, topology: &Topology, seed: u64) -> Option<Self> {
        let [low, high] = truth.scene().bounds;
        let rounding = low.abs().max(high.abs()).length() * f64::from(f32::EPSILON);
        let ball = |attempt| {
            let mut random = Random::new(Purpose::Interior, seed, attempt);
            let centre = ((low + high + (high - low) * random.in_cube()) / 2.0).as_vec3();
            // Two lines, since every seed must keep the rays that it has always given.
            let mut is_odd = || {
                let ray = Ray::new(centre.into(), random.direction().as_vec3().into());
                let passages = truth.passages(&(&ray).into(), Cull::None).into_iter();
                let through_triangles = passages.filter(|passage| passage.at.triangle.is_some());
                through_triangles
                    .map(|passage| passage.times())
                    .sum::<u32>()
                    % 2
                    == 1
            };
            (is_odd() && is_odd())
                .then(|| (centre.as_dvec3(), clearance(truth.scene(), centre.into())))
        };
        let attempts = if topology.closed { ATTEMPTS } else { 0 };
        let balls: Vec<_> = (0..attempts)
            .filter_map(ball)
            .take(4 * BALLS)
            .map(|(centre, clearance)| (centre, 0.9 * clearance - rounding))
            .filter(|&(_, radius)| radius > 0.0)
            .take(BALLS)
            .collect();
        (!balls.is_empty()).then_some(Self(balls))
    }

    pub fn point(&self, random: &mut Random) -> DVec3 {
        let &(centre, radius) = random.pick(&self.0);
        centre + random.direction() * (radius * libm::cbrt(random.unit()))
    }
}

/// No triangle is nearer to `point` than this: each is in both its box and its plane.
fn clearance(scene: &Scene, point: DVec3) -> f64 {
    let distance = |triangle| {
        let corners @ [a, b, c] = scene.wide_corners(triangle);
        let to_box = point.distance(point.clamp(a.min(b).min(c), a.max(b).max(c)));
        to_box.max(corners.height_of(point).abs())
    };
    (0..scene.triangles.len())
        .into_par_iter()
        .map(distance)
        .reduce(|| f64::INFINITY, f64::min)
}
