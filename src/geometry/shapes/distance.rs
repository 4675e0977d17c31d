//! Exact distances along a ray, which a sphere's square root makes irrational.

use std::cmp::Ordering;

use crate::base::exact::Exact;

/// `(rational + factor √radicand) / divisor`, with a positive divisor.
pub struct Distance {
    rational: Exact,
    factor: Exact,
    radicand: Exact,
    divisor: Exact,
}

impl From<f64> for Distance {
    fn from(value: f64) -> Self {
        Self::fraction(value.into(), 1.0.into())
    }
}

impl Distance {
    /// The divisor must not be zero.
    pub fn fraction(dividend: Exact, divisor: Exact) -> Self {
        match divisor.sign().is_lt() {
            true => Self::fraction(-&dividend, -&divisor),
            false => Self::root(dividend, 0.0, Exact::default(), divisor),
        }
    }

    pub fn root(rational: Exact, factor: f64, radicand: Exact, divisor: Exact) -> Self {
        Self {
            rational,
            factor: factor.into(),
            radicand,
            divisor,
        }
    }

    pub fn rounded(&self) -> f64 {
        if self.radicand.sign().is_eq() {
            return self.rational.ratio(&self.divisor);
        }
        let (dividend, divisor) = self.as_fraction();
        dividend.ratio(divisor)
    }

    /// A dividend and a positive divisor. A square root in it is good to 512 bits.
    pub fn as_fraction(&self) -> (Exact, &Exact) {
        let root = &self.factor * &self.radicand.close_root();
        (&self.rational + &root, &self.divisor)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        // Cleared of divisors, the difference is (a + b √x) − c √y.
        let a = &(&self.rational * &other.divisor) - &(&other.rational * &self.divisor);
        let b = &self.factor * &other.divisor;
        let x = &self.radicand;
        let c = &other.factor * &self.divisor;
        let y = &other.radicand;
        let left = sign_with_root(&a, &b, x);
        sign_of_sum(left, (&c * y).sign().reverse(), || {
            let squares = &(&(&a * &a) + &(&(&b * &b) * x)) - &(&(&c * &c) * y);
            sign_with_root(&squares, &(&(&a + &a) * &b), x)
        })
    }
}

/// The sign of `a + b √x`.
fn sign_with_root(a: &Exact, b: &Exact, x: &Exact) -> Ordering {
    sign_of_sum(a.sign(), (b * x).sign(), || {
        (&(a * a) - &(&(b * b) * x)).sign()
    })
}

/// The sign of a sum of two terms, given theirs and, if they are opposed, how their sizes compare.
fn sign_of_sum(first: Ordering, second: Ordering, sizes: impl FnOnce() -> Ordering) -> Ordering {
    if first.is_eq() || first != second.reverse() {
        return first.then(second);
    }
    match sizes() {
        Ordering::Greater => first,
        Ordering::Equal => Ordering::Equal,
        Ordering::Less => second,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_are_ordered_exactly() {
        let root = |a: f64, b, x: f64, q: f64| Distance::root(a.into(), b, x.into(), q.into());
        let sqrt_two = root(0.0, 1.0, 2.0, 1.0);
        assert!(sqrt_two.compare(&root(0.0, 1.0, 8.0, 2.0)).is_eq());
        assert!(sqrt_two.compare(&2f64.sqrt().into()).is_lt());
        assert!(sqrt_two.compare(&2f64.sqrt().next_down().into()).is_gt());
        assert!(
            root(5.0, -1.0, 9.0, 1.0)
                .compare(&root(1.0, 1.0, 9.0, 2.0))
                .is_eq()
        );
        assert!(
            root(3.0, -1.0, 2.0, 1.0)
                .compare(&root(0.0, 1.0, 3.0, 1.0))
                .is_lt()
        );
        assert!(
            root(-3.0, 1.0, 2.0, 1.0)
                .compare(&root(0.0, -1.0, 3.0, 1.0))
                .is_gt()
        );
    }
}
