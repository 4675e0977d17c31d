//! How fast the device can multiply and add, which also tells when its clocks have dropped.
//!
//! A GPU lowers its clocks when it is partly idle, as it is between samples. An H100 halves them
//! within seconds, so smoothly that the samples of a row still agree.

use std::time::Duration;

use glam::Vec3;

use super::layout::{CEILING_STEP, TraceControl, WORKGROUP_SIZE};
use super::session::{Session, Tuning};
use super::shader::Program;
use crate::Result;
use crate::cpu::Frame;
use crate::timing::median;

/// Bursts grow until they take this long, which dwarfs their overhead.
const LEAST_BURST: Duration = Duration::from_millis(3);
/// The first half of it only raises the clocks, which takes an H200 up to 350 ms.
const MEASURING_TIME: Duration = Duration::from_millis(800);
/// Within this share of its ceiling, a device is at full speed.
const AWAKE: f64 = 0.985;
const LONGEST_WAKING: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
struct Burst {
    per_second: f64,
    time: Duration,
}

#[derive(Clone, Copy)]
pub struct Ceiling {
    turns: u32,
    pub per_second: f64,
    /// The speed that waking waits for.
    goal: f64,
}

impl Ceiling {
    /// Keeps the device busy until it reaches its goal, and gives its share of the ceiling.
    fn wake(&mut self, mut burst: impl FnMut() -> Result<Burst>) -> Result<f64> {
        let mut spent = Duration::ZERO;
        loop {
            let Burst { per_second, time } = burst()?;
            spent += time;
            if per_second >= AWAKE * self.goal {
                return Ok(per_second / self.per_second);
            }
            if spent >= LONGEST_WAKING {
                // It is hot or shared, and more work would not help next time either.
                self.goal = per_second;
                return Ok(per_second / self.per_second);
            }
        }
    }
}

impl Session {
    fn burst(&mut self, turns: u32, tuning: &Tuning) -> Result<Burst> {
        let pipeline = self.pipeline(&Program::plain("probes/ceiling.comp"))?;
        let set = self.bare_set()?;
        let workgroups = tuning.wanted_workgroups.next_multiple_of(64);
        let frame = Frame {
            centre: Vec3::new(0.5, 1.0, 0.0),
            scale: 0.0,
        };
        let control = TraceControl {
            frame,
            end_triangle: turns,
            ..TraceControl::default()
        };
        let elapsed = self
            .gpu
            .submit(|commands| pipeline.dispatch(commands, &set, &control, [workgroups, 1]))?;
        let time = elapsed.device.unwrap_or(elapsed.host);
        let work: f64 = [turns, CEILING_STEP, workgroups, WORKGROUP_SIZE]
            .map(f64::from)
            .iter()
            .product();
        Ok(Burst {
            per_second: work / time.as_secs_f64(),
            time,
        })
    }

    /// Multiply-adds per second, with nothing else to do. It is measured once.
    pub fn ceiling(&mut self, tuning: &Tuning) -> Result<Ceiling> {
        if let Some(known) = self.ceiling {
            return Ok(known);
        }
        let mut turns = 1;
        let mut rates = Vec::new();
        let mut spent = Duration::ZERO;
        while spent < MEASURING_TIME || rates.len() < 4 {
            let Burst { per_second, time } = self.burst(turns, tuning)?;
            if time < LEAST_BURST && turns < tuning.triangles_per_invocation.min(1 << 20) {
                turns = 2 * turns;
                rates = Vec::new();
                spent = Duration::ZERO;
            } else {
                rates.push(per_second);
                spent += time;
            }
        }
        let per_second = median(&rates[rates.len() / 2..]);
        Ok(*self.ceiling.insert(Ceiling {
            turns,
            per_second,
            goal: per_second,
        }))
    }

    /// Brings the clocks back up, and gives the share of the ceiling that the device then runs at.
    pub fn wake(&mut self, tuning: &Tuning) -> Result<f64> {
        let mut ceiling = self.ceiling(tuning)?;
        let turns = ceiling.turns;
        let share = ceiling.wake(|| self.burst(turns, tuning))?;
        self.ceiling = Some(ceiling);
        Ok(share)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share reached and the bursts used, on a device whose speed depends on the bursts so far.
    fn wake(ceiling: &mut Ceiling, speed: fn(u32) -> u32) -> (f64, u32) {
        let mut bursts = 0;
        let time = Duration::from_millis(100);
        let share = ceiling.wake(|| {
            bursts += 1;
            Ok(Burst {
                per_second: speed(bursts).into(),
                time,
            })
        });
        (share.unwrap(), bursts)
    }

    #[test]
    fn waking_waits_for_full_speed_but_only_once_in_vain() {
        let ceiling = &mut Ceiling {
            turns: 1,
            per_second: 100.0,
            goal: 100.0,
        };
        assert_eq!(wake(ceiling, |_| 100), (1.0, 1));
        assert_eq!(wake(ceiling, |bursts| 50 + 10 * bursts), (1.0, 5));
        assert_eq!(wake(ceiling, |_| 80), (0.8, 30));
        assert_eq!(wake(ceiling, |_| 80), (0.8, 1));
    }
}
