use glam::{IVec3, Vec3};

pub const BIAS: i32 = 150;

#[derive(Clone, Copy)]
pub struct Pair {
    pub origin: Vec3,
    pub direction: Vec3,
    pub corners: [Vec3; 3],
}

impl Pair {
    #[inline(always)]
    pub fn top_exponent(&self) -> i32 {
        let [a, b, c] = self.corners;
        exponents(self.origin)
            .max(exponents(a))
            .max(exponents(b).max(exponents(c)))
            .max_element()
    }
}

/// `value` × 2^`exponent`, where the size of `value` is 0 or in [1, 2).
#[derive(Clone, Copy, Default)]
pub struct ScaledNumber {
    pub value: f32,
    pub exponent: i32,
}

impl ScaledNumber {
    pub fn new(x: f32, exponent: i32) -> Self {
        if x == 0.0 {
            return Self::default();
        }
        let own = ((bits(x) >> 23) & 0xff) - 127;
        Self {
            value: f32::from_bits((bits(x) - (own << 23)).cast_unsigned()),
            exponent: exponent + own,
        }
    }
}

/// The determinant, and its product with the weight of each vertex and with t.
pub struct CramerProducts {
    pub det: ScaledNumber,
    pub weights: [ScaledNumber; 3],
    pub t: ScaledNumber,
}

/// `units` × 2^`exponent`. The true distance is a little above that, equal or below, as `side` says.
#[derive(Clone, Copy)]
pub struct SidedDistance {
    pub units: i32,
    pub exponent: i32,
    pub side: i32,
}

#[inline(always)]
pub fn bits(x: f32) -> i32 {
    x.to_bits().cast_signed()
}

#[inline(always)]
fn bits_of_each(x: Vec3) -> IVec3 {
    IVec3::new(bits(x.x), bits(x.y), bits(x.z))
}

#[inline(always)]
pub fn exponents(x: Vec3) -> IVec3 {
    ((bits_of_each(x) >> 23i32) & 0xff).max(IVec3::ONE)
}

pub fn significands(x: Vec3) -> IVec3 {
    let minus = bits_of_each(x) >> 31i32;
    let size = (bits_of_each(x) & i32::MAX) - ((exponents(x) - 1) << 23i32);
    (size ^ minus) - minus
}

#[inline(always)]
pub fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) << 23).cast_unsigned())
}

pub fn shift(x: f32, exponent: i32) -> f32 {
    x * power_of_two(exponent.clamp(-100, 100))
}
