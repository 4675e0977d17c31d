//! The spacing of floats, in which rounding errors are measured.

/// The spacing of f32 values around `value`.
pub fn ulp(value: f64) -> f64 {
    const EXPONENT_BITS: u64 = 0x7ff << 52;
    let power_of_two = f64::from_bits(value.to_bits() & EXPONENT_BITS);
    power_of_two.max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON)
}
