//! Intersections in exact arithmetic.

use glam::DVec3;

use super::distance::Distance;
use super::{Crossing, TriangleValues, WideRay};
use crate::base::exact::{Exact, ExactVec3};
use crate::base::words::Cull;
use crate::geometry::scene::{Primitive, WidePrimitive};

pub struct ExactCrossing {
    pub distance: Distance,
    /// A triangle's `det`, `u × det` and `v × det`.
    products: Option<[Exact; 3]>,
}

impl ExactCrossing {
    pub fn rounded(&self) -> Crossing {
        let t = self.distance.rounded();
        let triangle = self.products.as_ref().map(|[det, u, v]| TriangleValues {
            det: det.ratio(&1.0.into()),
            u: u.ratio(det),
            v: v.ratio(det),
        });
        Crossing {
            t,
            t_error: t.abs() * f64::EPSILON,
            triangle,
        }
    }

    pub fn is_within_edges(&self, cull: Cull) -> bool {
        let Some([det, u, v]) = &self.products else {
            return true;
        };
        let w = &(det - u) - v;
        let outside = det.sign().reverse();
        let culled = cull == Cull::Back && det.sign().is_lt();
        !culled && [u, v, &w].iter().all(|weight| weight.sign() != outside)
    }
}

/// A line whose origin may be a fraction. The line and the whole scene are then multiplied by that
/// fraction's divisor, which changes no t.
pub struct ExactLine {
    origin: ExactVec3,
    direction: ExactVec3,
    magnification: Option<Exact>,
}

impl From<&WideRay> for ExactLine {
    fn from(ray: &WideRay) -> Self {
        Self {
            origin: ray.origin.into(),
            direction: ray.direction.into(),
            magnification: None,
        }
    }
}

impl ExactLine {
    /// The line in `direction` from the point that is `distance` along `arrival`.
    pub fn from_point_on(arrival: &WideRay, distance: &Distance, direction: DVec3) -> Self {
        let (dividend, divisor) = distance.as_fraction();
        let start = &ExactVec3::from(arrival.origin) * divisor;
        let step_back = &ExactVec3::from(-arrival.direction) * &dividend;
        Self {
            origin: &start - &step_back,
            direction: &ExactVec3::from(direction) * divisor,
            magnification: Some(divisor.clone()),
        }
    }

    fn place(&self, point: DVec3) -> ExactVec3 {
        let point = ExactVec3::from(point);
        match &self.magnification {
            Some(factor) => &point * factor,
            None => point,
        }
    }
}

/// The ray's first hit on the primitive. Edges and the ends of the interval count.
pub fn meet(ray: &WideRay, primitive: &WidePrimitive, cull: Cull) -> Option<ExactCrossing> {
    crossings(ray, primitive).into_iter().find(|crossing| {
        crossing.is_within_edges(cull)
            && crossing.distance.compare(&ray.t_min.into()).is_ge()
            && crossing.distance.compare(&ray.t_max.into()).is_le()
    })
}

/// Where the ray's whole line meets the primitive, or a triangle's plane, in order of distance.
pub fn crossings(line: impl Into<ExactLine>, primitive: &WidePrimitive) -> Vec<ExactCrossing> {
    let line = line.into();
    let origin = &line.origin;
    let d = &line.direction;
    let flat = |dividend, divisor: Exact, products| {
        let crosses = divisor.sign().is_ne();
        let crossing = || ExactCrossing {
            distance: Distance::fraction(dividend, divisor),
            products,
        };
        Vec::from_iter(crosses.then(crossing))
    };
    match *primitive {
        Primitive::Triangle(corners) => {
            let [a, b, c] = corners.map(|corner| line.place(corner));
            let e1 = &b - &a;
            let e2 = &c - &a;
            let s = origin - &a;
            let normal = e1.cross(&e2);
            let moment = s.cross(d);
            let det = -&d.dot(&normal);
            flat(
                s.dot(&normal),
                det.clone(),
                Some([det, e2.dot(&moment), -&e1.dot(&moment)]),
            )
        }
        Primitive::Plane(plane) => {
            let point = line.place(plane.point.into());
            let normal = ExactVec3::from(plane.normal.as_dvec3());
            flat((&point - origin).dot(&normal), d.dot(&normal), None)
        }
        Primitive::Sphere(sphere) => {
            let to_centre = &line.place(sphere.centre.into()) - origin;
            let radius = line.place(DVec3::X * f64::from(sphere.radius));
            let a = d.dot(d);
            let b = to_centre.dot(d);
            let c = &to_centre.dot(&to_centre) - &radius.dot(&radius);
            let discriminant = &(&b * &b) - &(&a * &c);
            if discriminant.sign().is_lt() || a.sign().is_eq() {
                return Vec::new();
            }
            let root = |side| Distance::root(b.clone(), side, discriminant.clone(), a.clone());
            [-1.0, 1.0]
                .map(|side| ExactCrossing {
                    distance: root(side),
                    products: None,
                })
                .into()
        }
    }
}
