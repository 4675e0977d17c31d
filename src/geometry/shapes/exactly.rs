//! Intersections in exact arithmetic.

use glam::DVec3;

use super::Shape;
use super::distance::Distance;
use super::estimate::{Crossing, TriangleValues};
use crate::base::exact::{Exact, ExactVec3};
use crate::base::words::Cull;
use crate::geometry::ray::WideRay;

pub struct ExactCrossing {
    pub distance: Distance,
    /// A triangle's `det`, `u × det` and `v × det`.
    pub products: Option<[Exact; 3]>,
}

impl ExactCrossing {
    /// The one at `dividend / divisor`, unless the line is parallel to the surface.
    pub fn of_flat(dividend: Exact, divisor: Exact, products: Option<[Exact; 3]>) -> Vec<Self> {
        let crosses = divisor.sign().is_ne();
        Vec::from_iter(crosses.then(|| Self {
            distance: Distance::fraction(dividend, divisor),
            products,
        }))
    }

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
    pub origin: ExactVec3,
    pub direction: ExactVec3,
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

    pub fn place(&self, point: DVec3) -> ExactVec3 {
        let point = ExactVec3::from(point);
        match &self.magnification {
            Some(factor) => &point * factor,
            None => point,
        }
    }
}

/// The ray's first hit on the primitive. Edges and the ends of the interval count.
pub fn meet(ray: &WideRay, shape: &(impl Shape + ?Sized), cull: Cull) -> Option<ExactCrossing> {
    shape.crossings(&ray.into()).into_iter().find(|crossing| {
        crossing.is_within_edges(cull)
            && crossing.distance.compare(&ray.t_min.into()).is_ge()
            && crossing.distance.compare(&ray.t_max.into()).is_le()
    })
}
