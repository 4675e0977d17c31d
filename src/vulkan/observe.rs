//! Measures how the device rounds.

use glam::Vec3;

use super::layout::{Binding, TraceControl, WORKGROUP_SIZE};
use super::pipeline::BufferSet;
use super::session::Session;
use super::shader::Program;
use crate::Result;
use crate::random::{Purpose, Random};
use crate::ray::Ray;
use crate::results::manifest::ObservedArithmetic;

const DIVISIONS: u32 = 1 << 16;

impl Session {
    /// For a shader that reads no geometry.
    pub(super) fn bare_set(&self) -> Result<BufferSet> {
        BufferSet::new(
            &self.gpu,
            [
                (Binding::Rays, &self.rays),
                (Binding::Hits, &self.hits),
                (Binding::Answers, &self.answers),
            ],
        )
    }

    pub fn observe_arithmetic(&mut self) -> Result<ObservedArithmetic> {
        // (1 + 2^-23)(1 − 2^-23) − 1 is −2^-46 if the product is not rounded, and 0 if it is.
        let a = 1.0 + f32::EPSILON;
        let b = 1.0 - f32::EPSILON;
        let sum = Vec3::new(a, b, -1.0);
        let operands = |t_min, t_max| Ray {
            origin: sum,
            t_min,
            direction: sum,
            t_max,
        };
        let mut random = Random::new(Purpose::DeviceProbe, 0, 0);
        let mut value = || random.decades(-15.0, 15.0) as f32;
        let mut rays = vec![operands(a, b), operands(f32::MIN_POSITIVE, 1.0)];
        rays.resize_with(DIVISIONS as usize, || operands(value(), -value()));

        let pipeline = self.pipeline(&Program::plain("probes/observe.comp"))?;
        let set = self.bare_set()?;
        let control = TraceControl {
            ray_count: DIVISIONS,
            ..TraceControl::default()
        };
        self.staging.upload(&rays, &self.rays)?;
        self.gpu.submit(|commands| {
            pipeline.dispatch(commands, &set, &control, [DIVISIONS / WORKGROUP_SIZE, 1])
        })?;
        let mut answers = vec![[0f32; 8]; rays.len()];
        self.staging.download(&self.answers, &mut answers)?;

        let divisions = || rays.iter().zip(&answers).skip(2);
        let error = |(ray, answer): (&Ray, &[f32; 8])| {
            let exact = f64::from(ray.t_min) / f64::from(ray.t_max);
            (f64::from(answer[4]) - exact).abs() / crate::verdict::ulp(exact)
        };
        Ok(ObservedArithmetic {
            fuses_expressions: answers[0][0] != 0.0,
            fuses_fma: answers[0][1] != 0.0,
            honours_precise: answers[0][2] == 0.0,
            keeps_subnormals: answers[1][3] != 0.0,
            division_error_ulps: divisions().map(error).fold(0.0, f64::max),
            strict_is_exact: divisions()
                .all(|(ray, answer)| answer[5..7] == [ray.t_min / ray.t_max, ray.t_min.sqrt()]),
        })
    }
}
