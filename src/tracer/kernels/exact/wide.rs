use std::cmp::Ordering;

use glam::{Vec3, Vec3Swizzles};

use super::numbers::{
    BIAS, CramerProducts, Pair, ScaledNumber, SidedDistance, exponents, shift, significands,
};

const DIGITS: usize = 76;
const ROOM_FOR_T: i32 = 192;

/// An integer in digits of 16 bits, whose carries wait until it is read.
pub struct WideSum([i32; DIGITS]);

/// The product of two values.
pub type Term = [f32; 2];

impl WideSum {
    pub const ZERO: Self = Self([0; DIGITS]);

    /// Adds the sum of `p` × the sum of `q` × sign.
    pub fn add_product(&mut self, p: &[Term], q: &[Term], sign: i32) {
        let is_there = |term: &&Term| !term.contains(&0.0);
        for &[a, b] in p.iter().filter(is_there) {
            for &[c, d] in q.iter().filter(is_there) {
                let last = Vec3::splat(d);
                self.add_term(
                    Vec3::new(a, b, c),
                    sign * significands(last).x,
                    exponents(last).x - BIAS,
                );
            }
        }
    }

    pub fn sign(&self) -> Ordering {
        self.read().value.total_cmp(&0.0)
    }

    fn add_term(&mut self, values: Vec3, factor: i32, exponent: i32) {
        let place = (exponents(values).element_sum() + exponent + ROOM_FOR_T) as usize;
        let factors = significands(values).extend(factor).to_array();
        let product: i128 = factors.map(i128::from).iter().product();
        let size = product.unsigned_abs() << (place % 16);
        for (digit, sum) in self.0[place / 16..][..8].iter_mut().enumerate() {
            *sum += product.signum() as i32 * i32::from((size >> (16 * digit)) as u16);
        }
    }

    /// Adds p · (q × r) × factor × 2^exponent.
    fn add_bracket(&mut self, mut vectors: [Vec3; 3], factor: i32, exponent: i32) {
        for _ in 0..3 {
            let [p, q, r] = vectors;
            self.add_term(Vec3::new(p.x, q.y, r.z), factor, exponent);
            self.add_term(Vec3::new(p.x, q.z, r.y), -factor, exponent);
            vectors = vectors.map(Vec3::yzx);
        }
    }

    /// Adds the product of `p` and the triangle's normal, likewise multiplied.
    fn add_along_normal(&mut self, p: Vec3, [a, b, c]: [Vec3; 3], factor: i32, exponent: i32) {
        for [q, r] in [[a, b], [b, c], [c, a]] {
            self.add_bracket([p, q, r], factor, exponent);
        }
    }

    fn numerator_of_t(pair: &Pair) -> Self {
        let mut sum = Self::ZERO;
        sum.add_bracket(pair.corners, -1, 0);
        sum.add_along_normal(pair.origin, pair.corners, 1, 0);
        sum
    }

    fn read(&self) -> ScaledNumber {
        let mut size = 0.0;
        let mut carry = 0;
        let mut highest = 0;
        for (place, sum) in (0..).zip(self.0) {
            let column = sum + carry;
            carry = (column + 0x8000) >> 16;
            let digit = column - (carry << 16);
            if digit != 0 {
                size = shift(size, 16 * (highest - place)) + digit as f32;
                highest = place;
            }
        }
        ScaledNumber::new(size, 16 * highest - 3 * BIAS - ROOM_FOR_T)
    }
}

pub fn determinant(direction: Vec3, corners: [Vec3; 3]) -> ScaledNumber {
    let mut sum = WideSum::ZERO;
    sum.add_along_normal(direction, corners, -1, 0);
    sum.read()
}

pub fn products(pair: &Pair) -> CramerProducts {
    let det = |corners| determinant(pair.direction, corners);
    let [a, b, c] = pair.corners;
    let o = pair.origin;
    CramerProducts {
        det: det(pair.corners),
        weights: [[o, b, c], [a, o, c], [a, b, o]].map(det),
        t: WideSum::numerator_of_t(pair).read(),
    }
}

pub fn remainder(pair: &Pair, t: SidedDistance) -> ScaledNumber {
    let mut sum = WideSum::numerator_of_t(pair);
    sum.add_along_normal(pair.direction, pair.corners, t.units, t.exponent);
    sum.read()
}
