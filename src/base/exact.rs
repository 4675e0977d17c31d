//! Exact arithmetic on floats, for the signs and orders that f64 cannot settle.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use glam::DVec3;
use num_bigint::{BigInt, Sign};
use num_traits::{Float, Signed, ToPrimitive, Zero};

/// `mantissa × 2^exponent`. Every finite float is one, and so are their sums and products.
#[derive(Debug, Clone, Default)]
pub struct Exact {
    mantissa: BigInt,
    exponent: i64,
}

impl From<f64> for Exact {
    fn from(value: f64) -> Self {
        let (mantissa, exponent, sign) = value.integer_decode();
        if mantissa == 0 {
            return Self::default();
        }
        let zeros = mantissa.trailing_zeros();
        Self {
            mantissa: BigInt::from((mantissa >> zeros) as i64 * i64::from(sign)),
            exponent: i64::from(exponent) + i64::from(zeros),
        }
    }
}

impl Exact {
    /// How the value compares with zero.
    pub fn sign(&self) -> Ordering {
        self.mantissa.sign().cmp(&Sign::NoSign)
    }

    /// `self / divisor`, rounded once to the nearest f64. The divisor must not be zero.
    pub fn ratio(&self, divisor: &Self) -> f64 {
        // A 62- or 63-bit quotient with a sticky last bit rounds as the true quotient does.
        let shift = 62 + divisor.mantissa.bits() as i64 - self.mantissa.bits() as i64;
        let above = self.mantissa.abs() << shift.max(0);
        let below = divisor.mantissa.abs() << (-shift).max(0);
        let sticky = u64::from(!(&above % &below).is_zero());
        let quotient = (above / below).to_u64().unwrap_or(u64::MAX) | sticky;
        let exponent = self.exponent - divisor.exponent - shift;
        let magnitude = libm::scalbn(quotient as f64, exponent as i32);
        if self.sign() == divisor.sign().reverse() {
            -magnitude
        } else {
            magnitude
        }
    }

    /// The square root of a value that is not negative, to at least 512 bits.
    pub fn close_root(&self) -> Self {
        let shift = 1024 + (self.exponent & 1);
        Self {
            mantissa: (&self.mantissa << shift).sqrt(),
            exponent: (self.exponent - shift) / 2,
        }
    }
}

impl Add for &Exact {
    type Output = Exact;

    fn add(self, other: &Exact) -> Exact {
        let (fine, coarse) = if self.exponent <= other.exponent {
            (self, other)
        } else {
            (other, self)
        };
        let aligned = &coarse.mantissa << (coarse.exponent - fine.exponent);
        Exact {
            mantissa: aligned + &fine.mantissa,
            exponent: fine.exponent,
        }
    }
}

impl Neg for &Exact {
    type Output = Exact;

    fn neg(self) -> Exact {
        Exact {
            mantissa: -&self.mantissa,
            exponent: self.exponent,
        }
    }
}

impl Sub for &Exact {
    type Output = Exact;

    fn sub(self, other: &Exact) -> Exact {
        self + &-other
    }
}

impl Mul for &Exact {
    type Output = Exact;

    fn mul(self, other: &Exact) -> Exact {
        let exponent = self.exponent + other.exponent;
        Exact {
            mantissa: &self.mantissa * &other.mantissa,
            exponent,
        }
    }
}

/// A vector of exact numbers.
#[derive(Debug, Clone)]
pub struct ExactVec3([Exact; 3]);

impl From<DVec3> for ExactVec3 {
    fn from(vector: DVec3) -> Self {
        Self(vector.to_array().map(Exact::from))
    }
}

impl Sub for &ExactVec3 {
    type Output = ExactVec3;

    fn sub(self, other: &ExactVec3) -> ExactVec3 {
        ExactVec3(std::array::from_fn(|axis| &self.0[axis] - &other.0[axis]))
    }
}

impl Mul<&Exact> for &ExactVec3 {
    type Output = ExactVec3;

    fn mul(self, factor: &Exact) -> ExactVec3 {
        ExactVec3(self.0.each_ref().map(|component| component * factor))
    }
}

impl ExactVec3 {
    /// That of its first component which is not zero.
    pub fn leading_sign(&self) -> Ordering {
        let [x, y, z] = &self.0;
        x.sign().then(y.sign()).then(z.sign())
    }

    pub fn dot(&self, other: &Self) -> Exact {
        let [x, y, z] = std::array::from_fn(|axis| &self.0[axis] * &other.0[axis]);
        &(&x + &y) + &z
    }

    pub fn cross(&self, other: &Self) -> Self {
        let a = &self.0;
        let b = &other.0;
        Self([(1, 2), (2, 0), (0, 1)].map(|(i, j)| &(&a[i] * &b[j]) - &(&a[j] * &b[i])))
    }
}

/// Whether three finite points span no area at all.
pub fn has_no_area([a, b, c]: [DVec3; 3]) -> bool {
    if a == b || b == c || c == a {
        return true;
    }
    // Each component of the cross product is off by at most four roundings of its two terms.
    let e1 = b - a;
    let e2 = c - a;
    let clearly_not_zero = |(i, j): (usize, usize)| {
        let left = e1[i] * e2[j];
        let right = e1[j] * e2[i];
        (left - right).abs() > (left.abs() + right.abs()) * 4.0 * f64::EPSILON + f64::MIN_POSITIVE
    };
    if [(1, 2), (2, 0), (0, 1)].into_iter().any(clearly_not_zero) {
        return false;
    }
    let [a, b, c] = [a, b, c].map(ExactVec3::from);
    (&b - &a)
        .cross(&(&c - &a))
        .0
        .iter()
        .all(|component| component.sign().is_eq())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_round_as_division_does() {
        for (a, b) in [
            (1.0, 3.0),
            (-2.0, 7e-30),
            (1e200, -0.1),
            (0.0, 5.0),
            (6.0, 3.0),
        ] {
            assert_eq!(Exact::from(a).ratio(&Exact::from(b)), a / b);
        }
    }

    #[test]
    fn sums_keep_what_f64_loses() {
        let large = Exact::from(1e300);
        let small = Exact::from(1e-300);
        assert_eq!(
            (&(&large + &small) - &large).ratio(&Exact::from(1.0)),
            1e-300
        );
    }

    #[test]
    fn roots_are_close() {
        for value in [2.0, 0.5, 9.0, 1e-31] {
            assert_eq!(
                Exact::from(value).close_root().ratio(&Exact::from(1.0)),
                value.sqrt()
            );
        }
    }

    #[test]
    fn only_flat_triangles_have_no_area() {
        let step = DVec3::new(1.0, 3.0, -1.0);
        assert!(has_no_area([DVec3::ZERO, step, step * 5.0]));
        assert!(!has_no_area([
            DVec3::ZERO,
            DVec3::X * 1e-200,
            DVec3::Y * 1e-200
        ]));
        assert!(!has_no_area([
            DVec3::ZERO,
            step,
            step * 5.0 + DVec3::X * 1e-15
        ]));
    }
}
