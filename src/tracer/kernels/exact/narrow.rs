use std::array::from_fn;

use glam::{IVec3, Vec3};

use super::numbers::{
    BIAS, CramerProducts, Pair, ScaledNumber, SidedDistance, exponents, power_of_two, significands,
};

const DIGIT_BITS: i32 = 14;
const SPREAD: i32 = 16;

pub struct NarrowDigits {
    det: [i32; 9],
    u: [i32; 9],
    minus_v: [i32; 9],
    t: [i32; 9],
    /// Those of the lowest digits.
    det_exponent: i32,
    t_exponent: i32,
}

impl NarrowDigits {
    /// `None` if the coordinates differ too much in size.
    pub fn of(pair: &Pair) -> Option<Self> {
        let of_points = pair.top_exponent();
        let of_direction = exponents(pair.direction).max_element();
        let d = digits(pair.direction, of_direction)?;
        let [a, b, c] = pair.corners.map(|corner| digits(corner, of_points));
        let e1 = difference(b?, a?);
        let minus_e2 = difference(a?, c?);
        let s = difference(digits(pair.origin, of_points)?, a?);

        let p = cross(minus_e2, d);
        let minus_q = cross(e1, s);
        let unit = of_points - SPREAD - BIAS;
        Some(Self {
            det: dot(e1, p),
            u: dot(s, p),
            minus_v: dot(d, minus_q),
            t: dot(minus_e2, minus_q),
            det_exponent: 2 * unit + of_direction - SPREAD - BIAS,
            t_exponent: 3 * unit,
        })
    }

    pub fn products(&self) -> CramerProducts {
        let rest = carried(from_fn(|place| {
            self.det[place] - self.u[place] + self.minus_v[place]
        }));
        let mut weights =
            [rest, self.u, self.minus_v].map(|digits| read(digits, 0, self.det_exponent));
        weights[2].value = -weights[2].value;
        CramerProducts {
            det: read(self.det, 0, self.det_exponent),
            weights,
            t: read(self.t, 0, self.t_exponent),
        }
    }

    /// `None` if this t does not fit three more digits.
    pub fn remainder(&self, t: SidedDistance) -> Option<ScaledNumber> {
        let shift = t.exponent + self.det_exponent - self.t_exponent + 3 * DIGIT_BITS;
        if !(0..=19).contains(&shift) {
            return None;
        }
        let mut columns = [0; 12];
        columns[3..].copy_from_slice(&self.t);
        for (i, units) in split(IVec3::splat(t.units), IVec3::splat(shift))
            .iter()
            .enumerate()
        {
            for (j, det) in self.det.iter().enumerate() {
                columns[i + j] -= units.x * det;
            }
        }
        Some(read(carried(columns), -3, self.t_exponent))
    }
}

fn split(value: IVec3, shift: IVec3) -> [IVec3; 3] {
    const LOW: i32 = (1 << DIGIT_BITS) - 1;
    let shifted = value << shift;
    [
        shifted & LOW,
        (shifted >> DIGIT_BITS) & LOW,
        value >> (2 * DIGIT_BITS - shift),
    ]
}

fn digits(x: Vec3, top_exponent: i32) -> Option<[IVec3; 3]> {
    let shift = exponents(x) - top_exponent + SPREAD;
    let fits = (shift >> 31i32) & significands(x) == IVec3::ZERO;
    fits.then(|| split(significands(x), shift.max(IVec3::ZERO)))
}

fn difference(p: [IVec3; 3], q: [IVec3; 3]) -> [IVec3; 3] {
    from_fn(|place| p[place] - q[place])
}

fn carry_out(column: i32, carry: &mut i32) -> i32 {
    let column = column + *carry;
    *carry = (column + (1 << (DIGIT_BITS - 1))) >> DIGIT_BITS;
    column - (*carry << DIGIT_BITS)
}

fn carried<const N: usize>(columns: [i32; N]) -> [i32; N] {
    let mut carry = 0;
    columns.map(|column| carry_out(column, &mut carry))
}

fn cross(p: [IVec3; 3], q: [IVec3; 3]) -> [IVec3; 6] {
    let mut digits = [IVec3::ZERO; 6];
    for (i, p) in p.into_iter().enumerate() {
        for (j, q) in q.into_iter().enumerate() {
            digits[i + j] += p.cross(q);
        }
    }
    let mut carry = IVec3::ZERO;
    for digit in &mut digits[..5] {
        *digit = from_fn(|axis| carry_out(digit[axis], &mut carry[axis])).into();
    }
    digits[5] = carry;
    digits
}

fn dot(p: [IVec3; 3], q: [IVec3; 6]) -> [i32; 9] {
    let mut columns = [0; 9];
    for (i, p) in p.into_iter().enumerate() {
        for (j, q) in q.into_iter().enumerate() {
            columns[i + j] += p.dot(q);
        }
    }
    carried(columns)
}

/// The first digit stands at the place `lowest`.
fn read<const N: usize>(digits: [i32; N], lowest: i32, exponent: i32) -> ScaledNumber {
    let add =
        |sum, (digit, place): (i32, i32)| sum + digit as f32 * power_of_two(DIGIT_BITS * place);
    ScaledNumber::new(digits.into_iter().zip(lowest..).fold(0.0, add), exponent)
}
