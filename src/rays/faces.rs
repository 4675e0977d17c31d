//! Rays aimed at each triangle in turn, so that small ones count as much as large.

use glam::DVec3;

use super::{Aim, Line, MakeSampler, RaySpec, Sampler, towards};
use crate::base::random::Random;
use crate::geometry::scene::Scene;
use crate::judge::nearness::{BUDGET_ULPS, coarsest_ulp};
use crate::judge::truth::Truth;

/// The angles are those at which `random` rays meet a triangle.
pub(super) const FACES: MakeSampler =
    |truth, spec| Ok(at_each_triangle(truth, spec, |random| random.unit().sqrt()));

/// From 0.00001 to 0.1 radians above the triangle's plane.
pub(super) const GRAZING: MakeSampler = |truth, spec| {
    Ok(at_each_triangle(truth, spec, |random| {
        random.decades(-5.0, -1.0)
    }))
};

/// Exactly in the plane of a triangle that lines up with the axes, and within rounding of any other.
pub(super) const COPLANAR: MakeSampler = |truth, spec| Ok(at_each_triangle(truth, spec, |_| 0.0));

/// One end of each ray's interval lies just before, or just after, its hit on the triangle.
pub(super) const SEGMENTS: MakeSampler = |truth, _| {
    let scene = truth.scene().clone();
    Ok(Box::new(move |index, random| {
        segment(&scene, index, random)
    }))
};

/// Which of so many triangles ray `index` gets. Consecutive rays stride through them, so that fewer
/// rays than triangles still sample all parts of a mesh.
pub fn turn(index: u64, triangles: usize) -> usize {
    /// A prime above any triangle count.
    const STRIDE: u64 = 2_654_435_761;
    let count = triangles as u64;
    (index % count * STRIDE % count) as usize
}

/// The triangle of ray `index`.
pub fn in_turn(scene: &Scene, index: u64) -> [DVec3; 3] {
    scene.wide_corners(turn(index, scene.triangles.len()))
}

/// Draws the sine of the angle between a ray and its triangle's plane.
type Elevation = fn(&mut Random) -> f64;

fn at_each_triangle(truth: &Truth, spec: &RaySpec, elevation: Elevation) -> Sampler {
    let scene = truth.scene().clone();
    let targets = spec.targets.clone();
    Box::new(move |index, random| {
        let corners = match &targets {
            Some(targets) => scene.wide_corners(targets[turn(index, targets.len())] as usize),
            None => in_turn(&scene, index),
        };
        at_front(corners, elevation, random).0.into()
    })
}

/// A line to a point of the triangle, and how far away that is.
fn at_front(
    corners @ [a, b, c]: [DVec3; 3],
    elevation: Elevation,
    random: &mut Random,
) -> (Line, f64) {
    let normal = (b - a).cross(c - a).normalize_or(DVec3::Z);
    let target = random.on_triangle(corners);
    let sine = elevation(random);
    let backward = normal * sine + random.across(normal) * (1.0 - sine * sine).sqrt();
    // Starting close by keeps other triangles from hiding this one.
    let distance = 2.0 * a.distance(b).max(b.distance(c)).max(c.distance(a));
    let line = towards(target + backward * distance, target);
    (line, line.0.distance(target))
}

fn segment(scene: &Scene, index: u64, random: &mut Random) -> Aim {
    let corners = in_turn(scene, index);
    let (line, distance) = at_front(corners, |random| random.between(0.5, 1.0), random);
    // The gap is wider than rounding, so that a sound tracer gets these rays right.
    let ulp = coarsest_ulp(
        corners
            .into_iter()
            .chain([line.0])
            .map(|point| point.as_vec3()),
    );
    let gap = (distance * random.decades(-4.0, -2.0)).max(4.0 * BUDGET_ULPS * ulp);
    let end = distance + gap.min(distance / 2.0) * random.pick(&[-1.0, 1.0]);
    let start = distance * random.between(0.01, 0.4);
    let past_the_scene = 2.0 * distance + 2.0 * scene.bounding_sphere().1;
    Aim {
        interval: Some(*random.pick(&[[start, end], [end, past_the_scene]])),
        ..line.into()
    }
}
