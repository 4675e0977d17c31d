//! What the exhaustive tracer keeps on a device: its buffers, its pipelines and the scene.

use std::sync::Arc;

use super::geometry::{DevicePage, Geometry};
use super::layout::{Capacity, TraceControl};
use super::program::Program;
use super::tuning::Tuning;
use crate::base::numbers::count;
use crate::base::{Error, Result};
use crate::devices::kept::kept;
use crate::devices::pace::Pace;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::system::device_record::ObservedArithmetic;
use crate::tracer::interface::not_prepared;
use crate::vulkan::buffer::{Buffer, Staging};
use crate::vulkan::context::Context;
use crate::vulkan::launch::Launch;
use crate::vulkan::matrices::{MatrixChoice, choose_shape};
use crate::vulkan::observe::observe_arithmetic;
use crate::vulkan::pipeline::Pipeline;
use crate::vulkan::spirv::rounding_to_nearest;

pub struct Workspace {
    pub geometry: Option<Geometry>,
    pipelines: Vec<(Program, Arc<Pipeline<TraceControl>>)>,
    /// For the prepared scene, by program and ray count.
    pub(super) paces: Vec<((Program, usize), Pace)>,
    /// For the prepared scene, how few triangles an invocation must take if the driver is not to cut
    /// a program's loops short.
    pub(super) shortened: Vec<(Program, u32)>,
    /// Probed when it is first needed.
    pub matrices: Option<MatrixChoice>,
    /// So is this.
    arithmetic: Option<ObservedArithmetic>,
    pub capacity: Capacity,
    pub staging: Staging,
    pub rays: Buffer,
    pub hits: Buffer,
    pub answers: Buffer,
    pub alarm: Buffer,
    pub step_count: Buffer,
    pub context: Arc<Context>,
    /// Lets a test take workgroups away from a launch, as a faulty driver might.
    #[cfg(test)]
    pub lose_workgroups: fn(&TraceControl, [u32; 2]) -> [u32; 2],
}

impl Workspace {
    /// A workspace that holds `scene`, with the largest buffers that leave room for it.
    pub fn fitted(context: &Arc<Context>, scene: Option<&Scene>, tuning: &Tuning) -> Result<Self> {
        let attempt = |capacity| {
            let mut workspace = Self::new(context.clone(), capacity)?;
            scene.map_or(Ok(()), |scene| workspace.prepare(scene, tuning))?;
            Ok(workspace)
        };
        let mut outcome: Result<Self> = attempt(Capacity::FULL);
        for capacity in Capacity::SMALLER {
            if outcome.is_err() && !context.is_lost() {
                outcome = attempt(capacity).inspect(|_| {
                    context.adapter.listener.note(format!(
                        "{} is short of memory, so it traces at most {} rays at a time. Its hits \
                         are the same, but its speeds may be lower.",
                        context.adapter.name,
                        count(capacity.rays as u64)
                    ));
                });
            }
        }
        outcome
    }

    pub fn new(context: Arc<Context>, capacity: Capacity) -> Result<Self> {
        let hit_count = capacity.rays + capacity.partial_hits();
        Ok(Self {
            capacity,
            geometry: None,
            pipelines: Vec::new(),
            paces: Vec::new(),
            shortened: Vec::new(),
            matrices: None,
            arithmetic: None,
            staging: Staging::new(&context, capacity.piece_bytes())?,
            rays: Buffer::local(&context, capacity.rays * size_of::<Ray>())?,
            hits: Buffer::local(&context, hit_count * size_of::<Hit>())?,
            answers: Buffer::local(&context, capacity.piece_bytes())?,
            alarm: Buffer::readable(&context, size_of::<u32>())?,
            step_count: Buffer::local(&context, size_of::<u64>())?,
            context,
            #[cfg(test)]
            lose_workgroups: |_, workgroups| workgroups,
        })
    }

    pub fn prepare(&mut self, scene: &Scene, tuning: &Tuning) -> Result<()> {
        // The old scene goes first, so that the device never holds both.
        self.geometry = None;
        self.paces.clear();
        self.shortened.clear();
        self.geometry = Some(Geometry::upload(&mut self.staging, scene, tuning)?);
        Ok(())
    }

    pub fn is_lost(&self) -> bool {
        self.context.is_lost()
    }

    pub fn prepared(&self) -> Result<&Geometry> {
        self.geometry.as_ref().ok_or_else(not_prepared)
    }

    pub fn matrices(&mut self) -> Result<MatrixChoice> {
        let probe = || choose_shape(&mut self.staging);
        kept(&mut self.matrices, probe).copied()
    }

    pub fn arithmetic(&mut self) -> Result<ObservedArithmetic> {
        let probe = || observe_arithmetic(&mut self.staging);
        kept(&mut self.arithmetic, probe).copied()
    }

    /// Refuses a program whose hits would be wrong through no fault of its own.
    fn check_arithmetic(&mut self, program: &Program) -> Result<()> {
        let is_precise = program.is_precise();
        if !is_precise && !program.is_screened() {
            return Ok(());
        }
        match self.arithmetic()?.flaw(is_precise, program.strict) {
            None => Ok(()),
            Some(flaw) => Err(Error::Unsupported(format!(
                "in a probe, {} {flaw}, so `{}` cannot be trusted there with these settings; \
                 choose another --device",
                self.context.adapter.name,
                program.name()
            ))),
        }
    }

    /// Each program is compiled once. Every command's shaders come from here, so none skips a check.
    pub fn pipeline(&mut self, program: &Program) -> Result<Arc<Pipeline<TraceControl>>> {
        if let Some((_, pipeline)) = self.pipelines.iter().find(|(known, _)| known == program) {
            return Ok(pipeline.clone());
        }
        self.check_arithmetic(program)?;
        let adapter = &self.context.adapter;
        program.check_needs(adapter)?;
        let mut spirv = program.compile(self.capacity, &adapter.preserved_widths)?;
        adapter.admit(&program.name(), &spirv)?;
        if program.strict {
            spirv = rounding_to_nearest(&spirv, &adapter.rounded_widths)?;
        }
        let pipeline = Arc::new(Pipeline::new(&self.context, &spirv)?);
        self.pipelines.push((program.clone(), pipeline.clone()));
        Ok(pipeline)
    }

    /// One run of `pipeline` on one page of the prepared scene.
    pub fn launch<'a>(
        &'a self,
        pipeline: &'a Pipeline<TraceControl>,
        page: &'a DevicePage,
        control: TraceControl,
        workgroups: [u32; 2],
    ) -> Result<Launch<'a, TraceControl>> {
        let geometry = self.prepared()?;
        let buffers = [
            ("Rays", &self.rays),
            ("Hits", &self.hits),
            ("Alarm", &self.alarm),
            ("Spheres", &geometry.spheres),
            ("Planes", &geometry.planes),
            ("Vertices", &page.vertices),
            ("Triangles", &page.records),
            ("Normals", &page.normals),
            ("Answers", &self.answers),
            ("StepCount", &self.step_count),
        ];
        #[cfg(test)]
        let workgroups = (self.lose_workgroups)(&control, workgroups);
        pipeline.launch(&buffers, control, workgroups)
    }
}
