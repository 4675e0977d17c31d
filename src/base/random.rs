//! Random numbers that are the same on every platform: PCG-64 MCG, with `libm` for the rest.
//!
//! A seed must give the same rays in every release. `rand` draws the uniform numbers, but its ranges
//! and its choices would give other values than these.

use std::f64::consts::TAU;

use glam::DVec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// What a stream of numbers is for, so that no two uses share one.
#[derive(Clone, Copy)]
pub enum Purpose {
    Scene = 1,
    Rays = 2,
    Interior = 3,
    DeviceProbe = 4,
    Battery = 5,
}

pub struct Random(Pcg64Mcg);

/// The SplitMix64 finaliser, which maps neighbouring numbers far apart and no two to one.
pub fn scramble(value: u64) -> u64 {
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

impl Random {
    /// The numbers of item `index`, which depend on no other item.
    pub fn new(purpose: Purpose, seed: u64, index: u64) -> Self {
        let high = scramble(scramble(purpose as u64) ^ seed);
        let low = scramble(high.wrapping_add(index));
        let state = (u128::from(high ^ low) << 64) | u128::from(scramble(low));
        Self(Pcg64Mcg::from_seed(state.to_le_bytes()))
    }

    /// Uniform in [0, 1).
    pub fn unit(&mut self) -> f64 {
        self.0.random()
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    /// Between two powers of ten, with every decade as likely as the next.
    pub fn decades(&mut self, low: f64, high: f64) -> f64 {
        libm::exp10(self.between(low, high))
    }

    /// One of `items`, which must not be empty.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[(self.unit() * items.len() as f64) as usize]
    }

    /// Uniform in [−1, 1]³.
    pub fn in_cube(&mut self) -> DVec3 {
        DVec3::from_array(self.0.random()) * 2.0 - 1.0
    }

    /// Uniform on the unit sphere.
    pub fn direction(&mut self) -> DVec3 {
        let z = self.between(-1.0, 1.0);
        let (sin, cos) = libm::sincos(TAU * self.unit());
        let radius = (1.0 - z * z).sqrt();
        DVec3::new(radius * cos, radius * sin, z)
    }

    /// Uniform among the unit vectors at right angles to the unit vector `axis`.
    pub fn across(&mut self, axis: DVec3) -> DVec3 {
        let helper = if axis.x.abs() < 0.5 {
            DVec3::X
        } else {
            DVec3::Y
        };
        let first = axis.cross(helper).normalize();
        let (sin, cos) = libm::sincos(TAU * self.unit());
        first * cos + axis.cross(first) * sin
    }

    /// Uniform on a triangle.
    pub fn on_triangle(&mut self, [a, b, c]: [DVec3; 3]) -> DVec3 {
        let [u, v]: [f64; 2] = self.0.random();
        let (u, v) = if u + v > 1.0 {
            (1.0 - u, 1.0 - v)
        } else {
            (u, v)
        };
        a + (b - a) * u + (c - a) * v
    }
}
