use super::numbers::{ScaledNumber, SidedDistance, bits};

pub const INFINITY: i32 = 0x7f80_0000;

/// The f32 values on either side of a distance, and the nearer of them.
#[derive(Default)]
pub struct Ranks {
    pub below: i32,
    pub nearest: i32,
    pub above: i32,
}

pub fn rank(x: f32) -> i32 {
    bits(x.abs()) * bits(x).signum()
}

pub fn of_rank(rank: i32) -> f32 {
    f32::from_bits(rank.unsigned_abs()).copysign(rank as f32)
}

impl SidedDistance {
    pub fn estimate(dividend: ScaledNumber, divisor: ScaledNumber) -> Self {
        let quotient = ScaledNumber::new(
            dividend.value / divisor.value,
            dividend.exponent - divisor.exponent,
        );
        Self {
            units: (quotient.value * 33_554_432.0) as i32,
            exponent: quotient.exponent - 25,
            side: 0,
        }
    }

    pub fn is_near_f32(self) -> bool {
        self.units != 0 && (-180..=104).contains(&self.exponent)
    }

    pub fn round(self) -> Ranks {
        let halves = 2 * self.units + self.side;
        let size = halves.abs();
        let Some(top) = size.checked_ilog2().map(u32::cast_signed) else {
            return Ranks::default();
        };
        let exponent = top + self.exponent - 1 + 127;
        let dropped = (top - 23 + (1 - exponent).max(0)).min(30);
        let rest = size & ((1 << dropped) - 1);
        let middle = 1 << (dropped - 1);

        let inner = match exponent {
            255.. => INFINITY,
            _ => ((exponent.max(1) - 1) << 23) + (size >> dropped),
        };
        let outer = (inner + i32::from(rest != 0)).min(INFINITY);
        let rounds_out = rest > middle || (rest == middle && inner & 1 == 1);
        let [inner, outer] = [inner, outer].map(|rank| rank * halves.signum());
        Ranks {
            below: inner.min(outer),
            nearest: if rounds_out { outer } else { inner },
            above: inner.max(outer),
        }
    }
}
