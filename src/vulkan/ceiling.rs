//! How fast the device can multiply and add, which also tells when its clocks have dropped.
//!
//! A GPU lowers its clocks when it is partly idle, as it is between samples. An H100 halves them
//! within seconds, so smoothly that the samples of a row still agree.

use std::sync::Arc;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};

use super::buffer::Buffer;
use super::context::Context;
use super::glsl;
use super::pipeline::Pipeline;
use crate::base::Result;
use crate::base::shader::{ShaderFile, shader};
use crate::base::statistics::median;

const SHADER: ShaderFile = shader!("probes/ceiling.comp");
const WORKGROUP_SIZE: u32 = 128;
/// Multiply-adds in one turn of the shader's loop.
const STEPS: u32 = 512;
/// Bursts grow until they take this long, which dwarfs their overhead.
const LEAST_BURST: Duration = Duration::from_millis(3);
/// By the host's clock, so that wrong timestamps cannot lengthen a burst until a watchdog trips.
const LONGEST_BURST: Duration = Duration::from_millis(100);
/// The first half of it only raises the clocks, which takes an H200 up to 350 ms.
const MEASURING_TIME: Duration = Duration::from_millis(800);
/// Within this share of its ceiling, a device is at full speed.
const AWAKE: f64 = 0.985;
const LONGEST_WAKING: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
struct Burst {
    per_second: f64,
    time: Duration,
    /// How long the host waited.
    host: Duration,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct BurstConstants {
    factor: f32,
    term: f32,
    turns: u32,
}

/// The shader of nothing but multiply-adds, ready to run.
struct BurstShader {
    pipeline: Pipeline<BurstConstants>,
    sums: Buffer,
    workgroups: u32,
    turns: u32,
    context: Arc<Context>,
}

impl BurstShader {
    fn new(context: &Arc<Context>, workgroups: u32) -> Result<Self> {
        let prelude = format!("const uint WORKGROUP_SIZE = {WORKGROUP_SIZE}u, STEPS = {STEPS}u;");
        let spirv = glsl::compile_with(&prelude, SHADER, &[])?;
        let invocations = (workgroups * WORKGROUP_SIZE) as usize;
        Ok(Self {
            pipeline: Pipeline::new(context, &spirv)?,
            sums: Buffer::local(context, invocations * size_of::<f32>())?,
            workgroups,
            turns: 1,
            context: context.clone(),
        })
    }

    fn burst(&self) -> Result<Burst> {
        let constants = BurstConstants {
            factor: 0.5,
            term: 1.0,
            turns: self.turns,
        };
        let launch =
            self.pipeline
                .launch(&[("Sums", &self.sums)], constants, [self.workgroups, 1])?;
        let elapsed = self.context.run(&[launch])?;
        let time = elapsed.time();
        let factors = [self.turns, STEPS, self.workgroups, WORKGROUP_SIZE];
        let work: f64 = factors.map(f64::from).iter().product();
        Ok(Burst {
            per_second: work / time.as_secs_f64(),
            time,
            host: elapsed.host,
        })
    }
}

/// A device's full speed, and the means to bring it back there.
pub struct Ceiling {
    /// Multiply-adds per second, with nothing else to do.
    pub per_second: f64,
    /// The speed that waking waits for.
    goal: f64,
    shader: BurstShader,
}

impl Ceiling {
    pub fn measure(context: &Arc<Context>) -> Result<Self> {
        let is_software = context.adapter.is_software();
        // Enough to fill the largest GPU about ten times over.
        let mut shader = BurstShader::new(context, if is_software { 64 } else { 8192 })?;
        // lavapipe 22.3 cuts longer loops short.
        let most_turns = if is_software { 2048 } else { 1 << 20 };
        let mut rates = Vec::new();
        let mut spent = Duration::ZERO;
        while spent < MEASURING_TIME || rates.len() < 4 {
            let burst = shader.burst()?;
            if burst.time < LEAST_BURST && burst.host < LONGEST_BURST && shader.turns < most_turns {
                shader.turns *= 2;
                rates.clear();
                spent = Duration::ZERO;
            } else {
                rates.push(burst.per_second);
                spent += burst.host;
            }
        }
        let per_second = median(&rates[rates.len() / 2..]);
        Ok(Self {
            per_second,
            goal: per_second,
            shader,
        })
    }

    /// Brings the clocks back up, and gives the share of the ceiling that the device then runs at.
    pub fn wake(&mut self) -> Result<f64> {
        Ok(work_until(&mut self.goal, || self.shader.burst())? / self.per_second)
    }
}

/// Keeps the device busy until it reaches the speed `goal`, and gives the speed that it did reach.
fn work_until(goal: &mut f64, mut burst: impl FnMut() -> Result<Burst>) -> Result<f64> {
    let mut spent = Duration::ZERO;
    loop {
        let Burst {
            per_second, host, ..
        } = burst()?;
        spent += host;
        if per_second >= AWAKE * *goal {
            return Ok(per_second);
        }
        if spent >= LONGEST_WAKING {
            // It is hot or shared, and more work would not help next time either.
            *goal = per_second;
            return Ok(per_second);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The speed reached and the bursts used, on a device whose speed depends on the bursts so far.
    fn wake(goal: &mut f64, speed: fn(u32) -> u32) -> (f64, u32) {
        let mut bursts = 0;
        let reached = work_until(goal, || {
            bursts += 1;
            Ok(Burst {
                per_second: speed(bursts).into(),
                time: Duration::from_millis(100),
                host: Duration::from_millis(100),
            })
        });
        (reached.unwrap(), bursts)
    }

    #[test]
    fn waking_waits_for_full_speed_but_only_once_in_vain() {
        let goal = &mut 100.0;
        assert_eq!(wake(goal, |_| 100), (100.0, 1));
        assert_eq!(wake(goal, |bursts| 50 + 10 * bursts), (100.0, 5));
        assert_eq!(wake(goal, |_| 80), (80.0, 30));
        assert_eq!(wake(goal, |_| 80), (80.0, 1));
    }
}
