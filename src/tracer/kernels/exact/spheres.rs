use std::cmp::Ordering;

use glam::Vec3;

use super::filter::shrink;
use super::numbers::exponents;
use super::rounding::{INFINITY, of_rank, rank};
use super::wide::{Term, WideSum};
use crate::base::words::Cause;
use crate::geometry::ray::Ray;
use crate::geometry::shapes::tested::{TestOutcome, TestValues, reject_if};

/// A sphere around `point`, whose `normal` is the ray's direction, or a plane through it.
pub struct ExactSurface {
    origin: Vec3,
    direction: Vec3,
    point: Vec3,
    normal: Vec3,
    radius: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Root {
    Near,
    Far,
    /// With the sign of direction · normal.
    OfPlane(Ordering),
}

/// Without short circuits, so that the loop over a tile has no branches.
#[inline(always)]
pub fn clearly_misses_sphere(centre: Vec3, radius: f32, ray: &Ray) -> bool {
    let of_points = exponents(ray.origin)
        .max(exponents(centre))
        .max(exponents(Vec3::splat(radius)))
        .max_element();
    let of_direction = exponents(ray.direction).max_element();
    let scale = shrink(of_points);
    let d = ray.direction * shrink(of_direction);
    let moment = (centre * scale - ray.origin * scale).cross(d);
    let reach = radius * scale * d.length() * (1.0 + 1.0 / 1024.0) + 1.0 / 131_072.0;
    (of_points.max(of_direction) <= 252) & (moment.length_squared() > reach * reach)
}

/// `t_max` is the ray's own, and that of `ray` is the best t so far.
pub fn test_sphere(
    centre: Vec3,
    radius: f32,
    ray: &Ray,
    t_max: f32,
    x: &mut TestValues,
) -> TestOutcome {
    reject_if(clearly_misses_sphere(centre, radius, ray), Cause::Edge)?;
    let sphere = ExactSurface {
        origin: ray.origin,
        direction: ray.direction,
        point: centre,
        normal: ray.direction,
        radius,
    };
    reject_if(sphere.discriminant().is_lt(), Cause::Edge)?;
    let near = sphere.find(Root::Near, ray, t_max);
    let far = (near.is_none() || x.wants_both_roots)
        .then(|| sphere.find(Root::Far, ray, t_max))
        .flatten();
    x.has_both_roots = near.and(far).is_some();
    x.t = near.or(far).ok_or(Cause::Interval)?;
    Ok(())
}

pub fn test_plane(
    point: Vec3,
    normal: Vec3,
    ray: &Ray,
    t_max: f32,
    x: &mut TestValues,
) -> TestOutcome {
    let plane = ExactSurface {
        origin: ray.origin,
        direction: ray.direction,
        point,
        normal,
        radius: 0.0,
    };
    let rise = ExactSurface {
        origin: Vec3::ZERO,
        point: Vec3::ZERO,
        ..plane
    }
    .slope([1.0, 0.0]);
    let root = Some(Root::OfPlane(rise)).filter(|_| rise.is_ne());
    x.t = root
        .and_then(|root| plane.find(root, ray, t_max))
        .ok_or(Cause::Interval)?;
    Ok(())
}

impl ExactSurface {
    /// One coordinate of origin + t × direction − point.
    fn offset(&self, axis: usize, [t, more]: [f32; 2]) -> [Term; 4] {
        let d = self.direction[axis];
        [
            [self.origin[axis], 1.0],
            [self.point[axis], -1.0],
            [d, t],
            [d, more],
        ]
    }

    fn height(&self, t: [f32; 2]) -> Ordering {
        let mut sum = WideSum::ZERO;
        for offset in [0, 1, 2].map(|axis| self.offset(axis, t)) {
            sum.add_product(&offset, &offset, 1);
        }
        sum.add_product(&[[self.radius, 1.0]], &[[self.radius, 1.0]], -1);
        sum.sign()
    }

    fn slope(&self, t: [f32; 2]) -> Ordering {
        let mut sum = WideSum::ZERO;
        for axis in 0..3 {
            sum.add_product(&self.offset(axis, t), &[[self.normal[axis], 1.0]], 1);
        }
        sum.sign()
    }

    fn discriminant(&self) -> Ordering {
        let Self {
            origin: o,
            direction: d,
            point: c,
            ..
        } = *self;
        let mut sum = WideSum::ZERO;
        for [x, y, z] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            let moment = [[o[y], d[z]], [c[z], d[y]], [-o[z], d[y]], [-c[y], d[z]]];
            sum.add_product(&moment, &moment, -1);
            sum.add_product(&[[self.radius, d[x]]], &[[self.radius, d[x]]], 1);
        }
        sum.sign()
    }

    /// How t compares with the root.
    fn side(&self, root: Root, t: [f32; 2]) -> Ordering {
        let between_roots = match root {
            Root::OfPlane(Ordering::Less) => return self.slope(t).reverse(),
            Root::OfPlane(_) => return self.slope(t),
            Root::Near => Ordering::Greater,
            Root::Far => Ordering::Less,
        };
        match self.height(t) {
            Ordering::Less => between_roots,
            Ordering::Equal if self.slope(t) == between_roots => between_roots,
            Ordering::Equal => Ordering::Equal,
            Ordering::Greater => self.slope(t),
        }
    }

    fn guess(&self, root: Root) -> f32 {
        let to_point = self.point - self.origin;
        let along = to_point.dot(self.normal) / self.direction.dot(self.normal);
        let aside = to_point - self.direction * along;
        let half_chord = ((self.radius * self.radius - aside.length_squared()).max(0.0)
            / self.direction.length_squared())
        .sqrt();
        match root {
            Root::Near => along - half_chord,
            Root::Far => along + half_chord,
            Root::OfPlane(_) => along,
        }
    }

    /// The f32 nearest to the root, if that is in the interval and is not hidden by the best so far.
    fn find(&self, root: Root, ray: &Ray, t_max: f32) -> Option<f32> {
        let side = |rank: i32| self.side(root, [of_rank(rank), 0.0]);
        let mut low = rank(ray.t_min).max(1 - INFINITY);
        let mut high = rank(t_max).min(rank(ray.t_max) + 1).min(INFINITY - 1);
        if low > high || side(low).is_gt() || side(high).is_lt() {
            return None;
        }
        let guess = rank(self.guess(root)).clamp(-INFINITY, INFINITY);
        let mut guesses = [-4, 4, -1024, 1024].into_iter().map(|step| guess + step);
        while low + 1 < high {
            let probe = guesses
                .find(|&probe| low < probe && probe < high)
                .unwrap_or(low.midpoint(high));
            match side(probe) {
                Ordering::Less => low = probe,
                Ordering::Equal => [low, high] = [probe; 2],
                Ordering::Greater => high = probe,
            }
        }
        let half_step = ((low.abs().min(high.abs()) >> 23) - 24).max(0) << 23;
        let middle = self.side(
            root,
            [of_rank(low), f32::from_bits(half_step.cast_unsigned())],
        );
        let is_low = middle.is_gt() || (middle.is_eq() && (low & 1 == 0 || half_step == 0));
        Some(of_rank(if is_low { low } else { high })).filter(|&t| t <= ray.t_max)
    }
}
