//! Any tracer, ready for a command, with what commands ask beyond the `Tracer` trait.

use std::time::Duration;

use super::cpu;
use super::cpu_tree::CpuTree;
use super::device::{Device, open_device};
use super::driver::DriverTree;
use super::interface::{Settings, Tracer, trace_all};
use super::named::NamedTracer;
use super::outside::OutsideProgram;
use crate::base::Result;
use crate::geometry::ray::{Hit, HitRecord, Ray};
use crate::geometry::scene::Scene;

pub enum OpenTracer {
    Exhaustive(Box<Device>),
    Driver(Box<DriverTree>),
    Program(Box<OutsideProgram>),
    /// One that we know only by its trait: a user's, or the tree on the CPU.
    Library(Box<dyn Tracer>),
}

impl OpenTracer {
    /// An outside program needs no `device`, and only it has a use for `timeout`.
    pub fn open(named: &NamedTracer, device: &str, timeout: Duration) -> Result<Self> {
        Ok(match named {
            NamedTracer::Exhaustive => Self::Exhaustive(open_device(device)?.into()),
            NamedTracer::Driver => Self::Driver(DriverTree::of(&open_device(device)?).into()),
            NamedTracer::CpuTree => Self::Library(Box::<CpuTree>::default()),
            NamedTracer::Program(command) => {
                Self::Program(OutsideProgram::find(command, timeout)?.into())
            }
        })
    }

    pub fn tracer(&mut self) -> &mut dyn Tracer {
        match self {
            Self::Exhaustive(device) => device.as_mut(),
            Self::Driver(tree) => tree.as_mut(),
            Self::Program(program) => program.as_mut(),
            Self::Library(tracer) => tracer.as_mut(),
        }
    }

    pub fn is_exhaustive(&self) -> bool {
        matches!(self, Self::Exhaustive(_))
    }

    /// The Vulkan driver that it runs on, if we know of one.
    pub fn driver(&self) -> Option<&str> {
        let adapter = match self {
            Self::Exhaustive(device) => device.adapter(),
            Self::Driver(tree) => tree.adapter.as_ref(),
            Self::Program(_) | Self::Library(_) => None,
        };
        Some(&adapter?.driver)
    }

    /// Who answers under these settings, as in "with lesson on cpu".
    pub fn describe(&mut self, settings: &Settings) -> String {
        match self {
            Self::Exhaustive(device) => format!("{} on {}", settings.kernel, device.name()),
            other => other.tracer().name(),
        }
    }

    /// The whole record of each ray's hit in `scene`, which is the prepared one.
    pub fn hit_records(
        &mut self,
        scene: &Scene,
        rays: &[Ray],
        settings: &Settings,
    ) -> Result<Vec<HitRecord>> {
        if let Self::Exhaustive(device) = self {
            return device.hit_records(rays, settings);
        }
        let mut hits = vec![Hit::MISS; rays.len()];
        trace_all(self.tracer(), rays, settings, &mut hits)?;
        Ok(cpu::hit_records(scene, rays, &hits))
    }
}
