//! Replays the usual slips in the quadratic formula, to see which of them give a tracer's wrong answer.

use std::sync::LazyLock;

use itertools::iproduct;

use crate::geometry::ray::{Hit, Ray, WideRay};
use crate::geometry::scene::Scene;
use crate::geometry::shapes::{Primitive, Sphere};

/// Two distances that agree this closely, as a share of either, are the same.
const ALIKE: f64 = 1e-3;
/// How many roundings of f32 the two terms of the discriminant may have been through.
const ROUNDINGS: f64 = 16.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Slip {
    Factor,
    UnitLength,
    NoFarRoot,
}

/// t = (p b ∓ √(q b² − k a c)) / (s a), with b = (centre − origin) · direction.
#[derive(Clone, Copy)]
struct Formula {
    factors: [f64; 4],
    /// What stands for a under the root and in the divisor, as powers of it.
    powers: [i32; 2],
    normalises: bool,
    takes_far_root: bool,
}

const RIGHT: Formula = Formula {
    factors: [1.0; 4],
    powers: [1, 1],
    normalises: false,
    takes_far_root: true,
};

/// There are fewer of them than a `u64` has bits.
static FORMULAS: LazyLock<Vec<(Slip, Formula)>> = LazyLock::new(|| {
    let factors = iproduct!([1.0, 2.0], [1.0, 4.0], [1.0, 2.0, 4.0], [1.0, 2.0]);
    let factors = factors.map(|factors| {
        (
            Slip::Factor,
            Formula {
                factors: factors.into(),
                ..RIGHT
            },
        )
    });
    let others = [
        // That is what `/ 2 * a` does.
        (
            Slip::Factor,
            Formula {
                powers: [1, -1],
                ..RIGHT
            },
        ),
        (
            Slip::UnitLength,
            Formula {
                powers: [0, 0],
                ..RIGHT
            },
        ),
        (
            Slip::UnitLength,
            Formula {
                powers: [1, 0],
                ..RIGHT
            },
        ),
        (
            Slip::UnitLength,
            Formula {
                powers: [0, 1],
                ..RIGHT
            },
        ),
        (
            Slip::UnitLength,
            Formula {
                normalises: true,
                ..RIGHT
            },
        ),
        (
            Slip::NoFarRoot,
            Formula {
                takes_far_root: false,
                ..RIGHT
            },
        ),
    ];
    factors.chain(others).collect()
});

impl Formula {
    fn closest(&self, scene: &Scene, mut ray: WideRay) -> Option<f64> {
        if self.normalises {
            ray.direction = ray.direction.normalize();
        }
        let [p, q, k, s] = self.factors;
        let first_root = |sphere: &Sphere| {
            let [a, b, c] = sphere.quadratic(&ray);
            let root = (q * b * b - k * a.powi(self.powers[0]) * c).sqrt();
            let roots = [p * b - root, p * b + root].map(|top| top / (s * a.powi(self.powers[1])));
            let mut taken = roots.into_iter().take(1 + usize::from(self.takes_far_root));
            taken.find(|t| (ray.t_min..=ray.t_max).contains(t))
        };
        let spheres = scene.analytic.iter().filter_map(Primitive::as_sphere);
        spheres.filter_map(first_root).reduce(f64::min)
    }
}

fn are_alike(one: Option<f64>, other: Option<f64>) -> bool {
    match one.zip(other) {
        Some((one, other)) => (one - other).abs() <= ALIKE * one.abs(),
        None => one == other,
    }
}

/// The slips that give one wrong answer.
#[derive(Clone, Copy, Default)]
pub struct Slips {
    /// A bit for each of the formulas.
    formulas: u64,
    /// Whether the rounding of b² and a c is enough to give it.
    pub may_cancel: bool,
    /// Whether the ray's line passes within half a radius of the centre.
    pub is_central: bool,
}

impl Slips {
    /// `number` is the sphere that was reported, or else the one that was lost.
    pub fn of(scene: &Scene, ray: &Ray, hit: &Hit, number: Option<u32>) -> Self {
        if !scene.has_only_spheres() {
            return Self::default();
        }
        let (ray, t) = (WideRay::from(ray), hit.t().map(f64::from));
        let right = RIGHT.closest(scene, ray);
        let fits = |(_, formula): &(Slip, Formula)| {
            let its = formula.closest(scene, ray);
            are_alike(its, t) && !are_alike(its, right)
        };
        let sphere = number.and_then(|number| scene.analytic.get(number as usize)?.as_sphere());
        let may_cancel = sphere.is_some_and(|sphere| {
            let [a, b, c] = sphere.quadratic(&ray);
            let needed = t.map_or(0.0, |t| (b - a * t).powi(2));
            (b * b - a * c - needed).abs() <= ROUNDINGS * f64::from(f32::EPSILON) * b * b
        });
        let is_central = sphere.is_some_and(|sphere| {
            let [a, b, c] = sphere.quadratic(&ray);
            b * b - a * c > 0.75 * a * sphere.radius.powi(2)
        });
        let formulas = FORMULAS
            .iter()
            .rev()
            .fold(0, |bits, formula| bits << 1 | u64::from(fits(formula)));
        Self {
            formulas,
            may_cancel,
            is_central,
        }
    }

    fn places(slip: Slip) -> impl Iterator<Item = usize> {
        (0..FORMULAS.len()).filter(move |&place| FORMULAS[place].0 == slip)
    }

    pub fn has(self, slip: Slip) -> bool {
        Self::places(slip).any(|place| self.formulas >> place & 1 == 1)
    }

    /// Whether one formula with this slip gives nearly all these answers.
    pub fn is_common(slip: Slip, all: impl Iterator<Item = Self> + Clone) -> bool {
        let given_by = |place: usize| {
            all.clone()
                .filter(|one| one.formulas >> place & 1 == 1)
                .count()
        };
        Self::places(slip).any(|place| 10 * given_by(place) >= 9 * all.clone().count())
    }
}
