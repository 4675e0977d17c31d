//! Measures the device itself: how it rounds, and how fast it can multiply and add.

use std::time::Duration;

use glam::Vec3;

use super::layout::{Binding, CEILING_STEP, TraceControl, WORKGROUP_SIZE};
use super::pipeline::BufferSet;
use super::session::{Session, Tuning};
use super::shader::Program;
use crate::Result;
use crate::cpu::Frame;
use crate::random::{Purpose, Random};
use crate::ray::Ray;
use crate::results::manifest::ObservedArithmetic;
use crate::timing::median;

const DIVISIONS: u32 = 1 << 16;
/// The ceiling's dispatches grow until they take this long, which dwarfs their overhead.
const CEILING_DISPATCH: Duration = Duration::from_millis(10);
/// The first half of them only warms the device up.
const CEILING_SAMPLES: usize = 12;

impl Session {
    fn bare_set(&self) -> Result<BufferSet> {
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
        let (a, b) = (1.0 + f32::EPSILON, 1.0 - f32::EPSILON);
        let sum = Vec3::new(a, b, -1.0);
        let operands = |t_min, t_max| Ray { origin: sum, t_min, direction: sum, t_max };
        let mut random = Random::new(Purpose::DeviceProbe, 0, 0);
        let mut value = || random.decades(-15.0, 15.0) as f32;
        let mut rays = vec![operands(a, b), operands(f32::MIN_POSITIVE, 1.0)];
        rays.resize_with(DIVISIONS as usize, || operands(value(), -value()));

        let (pipeline, set) =
            (self.pipeline(&Program::plain("probes/observe.comp"))?, self.bare_set()?);
        let control = TraceControl { ray_count: DIVISIONS, ..TraceControl::default() };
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

    /// Multiply-adds per second, with nothing else to do.
    pub fn measure_ceiling(&mut self, tuning: &Tuning) -> Result<f64> {
        let (pipeline, set) =
            (self.pipeline(&Program::plain("probes/ceiling.comp"))?, self.bare_set()?);
        let (mut turns, workgroups) = (1u32, tuning.wanted_workgroups.next_multiple_of(64));
        let frame = Frame { centre: Vec3::new(0.5, 1.0, 0.0), scale: 0.0 };
        let mut rates = Vec::new();
        while rates.len() < CEILING_SAMPLES {
            let control = TraceControl { frame, end_triangle: turns, ..TraceControl::default() };
            let elapsed = self
                .gpu
                .submit(|commands| pipeline.dispatch(commands, &set, &control, [workgroups, 1]))?;
            let time = elapsed.device.unwrap_or(elapsed.host);
            if time < CEILING_DISPATCH && turns < tuning.triangles_per_invocation.min(1 << 20) {
                turns *= 2;
                rates.clear();
            } else {
                let work = [turns, CEILING_STEP, workgroups, WORKGROUP_SIZE].map(f64::from);
                rates.push(work.iter().product::<f64>() / time.as_secs_f64());
            }
        }
        Ok(median(&rates[CEILING_SAMPLES / 2..]))
    }
}
