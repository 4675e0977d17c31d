//! Asks a tracer again about a hit that it lost, in a scene that leaves its tree nothing to get wrong.

use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3};

use super::shot::Shot;
use crate::base::Result;
use crate::geometry::ray::Ray;
use crate::geometry::scene::{Scene, widen};
use crate::judge::nearness::BUDGET_ULPS;
use crate::judge::truth::Truth;
use crate::judge::verdict::RayChunk;
use crate::tracer::interface::{Settings, Tracer, prepare_checked};
use crate::tracer::pass::JudgedChunk;

/// Many trees never test the box of their root, so the scene has more triangles than a leaf holds.
const FILLERS: u32 = 36;
/// The direction is doubled and halved so many times. That changes det and t, and nothing else.
const DOUBLINGS: i32 = 24;
/// The origin is moved back to twice the distance so many times. That changes t, but not det.
const STEPS_BACK: i32 = 12;
/// Powers of 1.5 by which a triangle is enlarged.
const SIZES: std::ops::Range<i32> = -20..30;
/// A nudged ray is aimed at least this share of the way from the hit to the middle of the triangle.
const NUDGE: f64 = 1e-3;
/// A thickened triangle is this share of its size thick.
const HAIR: f32 = 1e-5;
/// A ray from inside starts this share of the triangle's size before it. A grazing ray keeps as much of its slope.
const NEARLY_THERE: f64 = 1.0 / 64.0;
/// A direction that lines up with no axis.
const ASKEW: DVec3 = DVec3::new(0.267, 0.535, 0.802);

/// The tracer, with the settings under which it lost the hits.
pub struct Witness<'a> {
    pub tracer: &'a mut dyn Tracer,
    pub settings: &'a Settings,
}

/// What a tracer did with one ray, and with some that differ from it in one way.
pub struct Retrial {
    pub finds_it: bool,
    /// Whether it hits with a plain ray that ends just behind the triangle.
    pub finds_short_ray: bool,
    /// Whether it hits with a plain ray that starts just before the triangle.
    pub finds_ray_from_inside: bool,
    pub found: Vec<Shot>,
    pub lost: Vec<Shot>,
    /// Those of `lost` that are as long as the first ray, and come from as far.
    pub lost_alike: Vec<Shot>,
}

impl Witness<'_> {
    /// With only the triangles at the hit.
    pub fn alone(&mut self, shot: &Shot) -> Result<Retrial> {
        self.with_only(
            &Vec::from_iter(shot.primitives().map(|one| shot.corners_of(one))),
            shot.ray,
            shot,
        )
    }

    /// With only its own triangle.
    pub fn without_neighbours(&mut self, shot: &Shot) -> Result<Retrial> {
        self.with_only(&[shot.corners_of(shot.primitive)], shot.ray, shot)
    }

    /// The same, after a triangle whose box is flat is tilted by a hair.
    pub fn thickened(&mut self, shot: &Shot) -> Result<Retrial> {
        let [a, b, c] = shot.corners_of(shot.primitive);
        let hair = (a.abs() * f32::EPSILON).max(Vec3::splat(HAIR * a.distance(b)));
        self.with_only(
            &[[Vec3::select(a.cmpeq(b) & a.cmpeq(c), a + hair, a), b, c]],
            shot.ray,
            shot,
        )
    }

    /// The same, after the triangle and the ray are turned so that neither lines up with an axis.
    pub fn turned(&mut self, shot: &Shot) -> Result<Retrial> {
        let turn = |vector: Vec3| {
            (DQuat::from_axis_angle(ASKEW.normalize(), 1.0) * vector.as_dvec3()).as_vec3()
        };
        let corners = shot.corners_of(shot.primitive).map(turn);
        let ray = Ray {
            origin: turn(shot.ray.origin),
            direction: turn(shot.ray.direction),
            ..shot.ray
        };
        self.with_only(&[corners], ray, shot)
    }

    /// With copies of the triangle in many sizes. Each gets the same ray, and one that grazes it, since
    /// only that tells a threshold on the determinant from one on the size.
    pub fn in_many_sizes(&mut self, shot: &Shot) -> Result<[Vec<Shot>; 2]> {
        let corners = widen(shot.corners_of(shot.primitive));
        let [a, b, c] = corners;
        let direction = shot.ray.direction.as_dvec3();
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let grazing = direction - normal * normal.dot(direction) * (1.0 - NEARLY_THERE);
        let hit = shot.ray.origin.as_dvec3() + direction * shot.t;
        // Each copy stands beside the last, and as far from the origin as it is large.
        let aside = direction.normalize_or_zero().any_orthonormal_vector()
            * 8.0
            * a.distance(b).max(a.distance(c));
        let sizes = SIZES.map(|power| 1.5f64.powi(power));
        let scene = Scene::of_corners(
            sizes
                .clone()
                .map(|size| corners.map(|corner| ((corner - hit + aside) * size).as_vec3())),
        )?;
        let aim = |size: f64| {
            [direction, grazing].map(|along| Ray::rounding((aside - along * shot.t) * size, along))
        };
        let truth = Arc::new(Truth::new(&scene));
        let rays = Vec::from_iter(sizes.flat_map(aim).filter(Ray::is_usable));
        let chunk = RayChunk::new(&truth, rays, self.settings.query, self.settings.cull);
        let judged = self.answers(&chunk)?;
        let lost = (0..judged.hits.len()).filter_map(|index| Shot::lost(&truth, &judged, index));
        Ok([Shot::all_found(&truth, &judged), lost.collect()])
    }

    /// The rays of [`alone`](Self::alone), in the whole scene.
    pub fn in_whole_scene(&mut self, shot: &Shot) -> Result<Retrial> {
        self.ask(
            &shot.truth,
            shot.ray,
            shot.corners_of(shot.primitive),
            shot.t,
        )
    }

    /// How many of these rays of one scene hit when they are aimed a little towards the middle of their triangles.
    pub fn count_nudged_hits(&mut self, shots: &[&Shot]) -> Result<usize> {
        let rays = Vec::from_iter(shots.iter().map(|shot| nudged(shot)).filter(Ray::is_usable));
        let chunk = RayChunk::new(
            &shots[0].truth,
            rays,
            self.settings.query,
            self.settings.cull,
        );
        let judged = self.answers(&chunk)?;
        Ok((0..chunk.rays.len())
            .filter(|&index| finds(&judged, index))
            .count())
    }

    pub fn is_given_instances(&self, truth: &Truth) -> bool {
        self.tracer.takes_instances() && truth.scene().instanced.is_some()
    }

    /// The `ray` is at the first of the `triangles`, where `shot` meets its own.
    fn with_only(&mut self, triangles: &[[Vec3; 3]], ray: Ray, shot: &Shot) -> Result<Retrial> {
        self.ask(
            &Truth::new(&with_fillers(triangles, shot)?),
            ray,
            triangles[0],
            shot.t,
        )
    }

    /// Gives the tracer the scene of a `chunk`, and judges its answers.
    pub fn answers<'a>(&mut self, chunk: &'a RayChunk<'a>) -> Result<JudgedChunk<'a>> {
        prepare_checked(self.tracer, chunk.truth.scene())?;
        JudgedChunk::trace(chunk, self.tracer, self.settings)
    }

    fn ask(&mut self, truth: &Truth, ray: Ray, corners: [Vec3; 3], t: f64) -> Result<Retrial> {
        let [plain, short, from_inside] = plain_rays(&ray, corners, t);
        let alike = [ray, plain, with_other_zeros(ray)];
        let others = [short, from_inside];
        let usable = |other: Ray| if other.is_usable() { other } else { ray };
        let mut rays = Vec::from_iter(alike.into_iter().chain(others).map(usable));
        rays.extend(variations(ray, t).filter(Ray::is_usable));
        let chunk = RayChunk::new(truth, rays, self.settings.query, self.settings.cull);
        let judged = self.answers(&chunk)?;
        let truth = Arc::new(truth.clone());
        let lost = |count| {
            Vec::from_iter((0..count).filter_map(|index| Shot::lost(&truth, &judged, index)))
        };
        Ok(Retrial {
            finds_it: finds(&judged, 0),
            finds_short_ray: finds(&judged, alike.len()),
            finds_ray_from_inside: finds(&judged, alike.len() + 1),
            found: Shot::all_found(&truth, &judged),
            lost: lost(chunk.rays.len()),
            lost_alike: lost(alike.len()),
        })
    }
}

fn finds(judged: &JudgedChunk, index: usize) -> bool {
    judged.hits[index].found() && !judged.judgements[index].is_lost_by_fault()
}

/// These triangles, and small ones that lie on the first, at the corner that is farthest from the
/// hit. So the box around the first is the same in every tree.
fn with_fillers(triangles: &[[Vec3; 3]], shot: &Shot) -> Result<Scene> {
    let mut corners = widen(triangles[0]);
    let [u, v] = [shot.values.u, shot.values.v];
    corners.rotate_left(DVec3::new(1.0 - u - v, u, v).min_position());
    let [a, b, c] = corners;
    let point = |to_b: u32, to_c: u32| {
        (a + ((b - a) * f64::from(to_b) + (c - a) * f64::from(to_c)) / 32.0).as_vec3()
    };
    let fillers = (0..FILLERS).map(|number| {
        let [to_b, to_c] = [1 + number % 6, 1 + number / 6];
        [
            point(to_b, to_c),
            point(to_b + 1, to_c),
            point(to_b, to_c + 1),
        ]
    });
    Scene::of_corners(triangles.iter().copied().chain(fillers))
}

/// At the middle of the triangle, from the same side as `ray`, from outside its box, the same with an end just
/// behind it, and from very near.
fn plain_rays(ray: &Ray, corners: [Vec3; 3], t: f64) -> [Ray; 3] {
    let [a, b, c] = widen(corners);
    let old = ray.direction.as_dvec3();
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let direction = (normal * normal.dot(old).signum() + 0.25 * ASKEW).normalize_or_zero();
    let size = a.distance(b).max(a.distance(c));
    let from = |distance: f64, speed: f64| {
        Ray::rounding((a + b + c) / 3.0 - direction * distance, direction * speed)
    };
    let [far, near] = [
        (t.abs() * old.length()).max(2.0 * size),
        NEARLY_THERE * size,
    ];
    [
        from(far, old.length()),
        from(far, 1.0).within(0.0, (far + near) as f32),
        from(near, old.length()),
    ]
}

/// Moved sideways, and well beyond rounding. Its direction stays, with any zeros in it.
fn nudged(shot: &Shot) -> Ray {
    let Ray {
        origin, direction, ..
    } = shot.ray;
    let middle = widen(shot.corners_of(shot.primitive)).iter().sum::<DVec3>() / 3.0;
    let to_middle = middle - origin.as_dvec3() - direction.as_dvec3() * shot.t;
    let least = 4.0 * BUDGET_ULPS * shot.truth.ulp(&(&shot.ray).into(), shot.primitive)
        / to_middle.length();
    let origin = (origin.as_dvec3() + to_middle * least.clamp(NUDGE, 0.5)).as_vec3();
    Ray { origin, ..shot.ray }
}

/// With +0 for −0, and −0 for +0.
fn with_other_zeros(ray: Ray) -> Ray {
    let direction = Vec3::select(
        ray.direction.cmpeq(Vec3::ZERO),
        -ray.direction,
        ray.direction,
    );
    Ray { direction, ..ray }
}

/// The same line with other lengths of the direction, and from farther back.
fn variations(ray: Ray, t: f64) -> impl Iterator<Item = Ray> {
    let longer = (-DOUBLINGS..=DOUBLINGS).map(move |power| {
        let factor = libm::scalbnf(1.0, power);
        let direction = ray.direction * factor;
        Ray { direction, ..ray }.within(ray.t_min / factor, ray.t_max / factor.min(1.0))
    });
    let farther = (1..=STEPS_BACK).map(move |power| {
        let back = ray.direction.as_dvec3() * t * (libm::scalbn(1.0, power) - 1.0);
        Ray::rounding(ray.origin.as_dvec3() - back, ray.direction.into())
    });
    longer.chain(farther)
}
