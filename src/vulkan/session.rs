//! An open device with its buffers and pipelines, and the timed trace.

use std::sync::Arc;
use std::time::{Duration, Instant};

use gpu_allocator::MemoryLocation;

use super::batch::{Batcher, Dispatch, Limits, MIN_SLICE, Pace, Step};
use super::buffer::{Buffer, Staging};
use super::ceiling::Ceiling;
use super::geometry::Geometry;
use super::gpu::{Elapsed, Gpu};
use super::instance::Adapter;
use super::layout::{
    Binding, CHUNK_RAYS, PAGE_BYTES, PARTIAL_HITS, TraceControl, Vertex, WORKGROUP_SIZE,
};
use super::pipeline::Pipeline;
use super::shader::{Program, Shape};
use crate::kernels::Source;
use crate::ray::{Hit, Ray};
use crate::scene::Scene;
use crate::tracer::{Settings, Timing};
use crate::words::{Loop, Query};
use crate::{Error, Result};

/// Fills buffers before a shader writes them. It is no primitive's number and no cause's code.
pub const POISON: u32 = 0xfefe_fefe;
pub const ANSWER_BYTES: usize = 16 << 20;

/// How work is fitted to a device. None of it changes a hit, apart from a wrong `vertex_stride`.
#[derive(Debug, Clone)]
pub struct Tuning {
    pub page_bytes: usize,
    pub vertex_stride: usize,
    /// Visit triangles before spheres and planes, which only ties can tell.
    pub triangles_first: bool,
    /// Pairs in the first submission, before any has been timed.
    pub first_pairs: u64,
    /// Pairs in any submission of a shadow query, whose early exits make timings no guide.
    pub shadow_pairs: u64,
    pub most_pairs: u64,
    pub wanted_workgroups: u32,
    pub triangles_per_invocation: u32,
    pub least_parallel_rays: u32,
    pub unroll: u32,
    pub timeout: Duration,
}

impl Tuning {
    pub fn of(adapter: &Adapter) -> Self {
        let hardware = Self {
            page_bytes: PAGE_BYTES,
            vertex_stride: size_of::<Vertex>(),
            triangles_first: false,
            first_pairs: 1 << 26,
            shadow_pairs: 1 << 32,
            most_pairs: 1 << 40,
            // Ten waves or so on the largest GPUs, so that the last, partly idle, one costs little.
            wanted_workgroups: 8192,
            triangles_per_invocation: u32::MAX,
            least_parallel_rays: 1 << 14,
            unroll: 8,
            timeout: Duration::from_secs(60),
        };
        if !adapter.is_software() {
            return hardware;
        }
        Self {
            first_pairs: 1 << 20,
            shadow_pairs: 1 << 23,
            wanted_workgroups: 16,
            // lavapipe 22.3 ends an invocation's loops after 65,535 iterations in all.
            triangles_per_invocation: 2048,
            least_parallel_rays: WORKGROUP_SIZE,
            unroll: 2,
            ..hardware
        }
    }

    fn shape(&self, settings: &Settings, rays: usize, triangles: usize) -> Shape {
        if settings.schedule == Loop::Simple {
            return Shape::PLAIN;
        }
        // Four rays share each read of a record, but leave a quarter of the workgroups.
        let workgroups =
            rays / (4 * WORKGROUP_SIZE as usize) * triangles.div_ceil(MIN_SLICE as usize);
        let is_plenty = workgroups >= self.wanted_workgroups as usize / 8 && triangles >= 32;
        let rays_per_invocation = if is_plenty { 4 } else { 1 };
        let has_pretest = matches!(settings.kernel.0, Source::BuiltIn(_));
        let filter = settings.schedule == Loop::Screened || has_pretest;
        Shape {
            rays_per_invocation,
            filter,
            unroll: self.unroll,
        }
    }
}

pub struct Session {
    pub geometry: Option<Geometry>,
    pipelines: Vec<(Program, Arc<Pipeline>)>,
    /// For the prepared scene, by program and ray count.
    paces: Vec<((Program, usize), Pace)>,
    pub ceiling: Option<Ceiling>,
    pub staging: Staging,
    pub rays: Buffer,
    pub hits: Buffer,
    pub answers: Buffer,
    alarm: Buffer,
    pub gpu: Arc<Gpu>,
}

impl Session {
    pub fn open(adapter: &Adapter, tuning: &Tuning) -> Result<Self> {
        let gpu = Arc::new(Gpu::open(adapter, tuning.timeout)?);
        let local = |bytes| Buffer::new(&gpu, bytes, MemoryLocation::GpuOnly);
        Ok(Self {
            geometry: None,
            pipelines: Vec::new(),
            paces: Vec::new(),
            ceiling: None,
            staging: Staging::new(&gpu)?,
            rays: local(CHUNK_RAYS * size_of::<Ray>())?,
            hits: local((CHUNK_RAYS + PARTIAL_HITS as usize) * size_of::<Hit>())?,
            answers: local(ANSWER_BYTES)?,
            alarm: Buffer::new(&gpu, size_of::<u32>(), MemoryLocation::GpuToCpu)?,
            gpu,
        })
    }

    pub fn prepare(&mut self, scene: &Scene, tuning: &Tuning) -> Result<()> {
        self.geometry = None;
        self.paces.clear();
        let shared = [
            (Binding::Rays, &self.rays),
            (Binding::Hits, &self.hits),
            (Binding::Alarm, &self.alarm),
            (Binding::Answers, &self.answers),
        ];
        self.geometry = Some(Geometry::upload(
            &self.gpu,
            &mut self.staging,
            &shared,
            scene,
            tuning,
        )?);
        Ok(())
    }

    pub fn prepared(&self) -> Result<&Geometry> {
        self.geometry
            .as_ref()
            .ok_or_else(crate::device::not_prepared)
    }

    pub fn pipeline(&mut self, program: &Program) -> Result<Arc<Pipeline>> {
        if let Some((_, pipeline)) = self.pipelines.iter().find(|(known, _)| known == program) {
            return Ok(pipeline.clone());
        }
        let adapter = &self.gpu.adapter;
        if let Some(Source::BuiltIn(kernel)) = program.kernel.as_ref().map(|kernel| &kernel.0)
            && kernel.needs_f64
            && !adapter.record.has_f64
        {
            return Err(Error::Unsupported(format!(
                "`{}` needs f64, which this device lacks",
                kernel.name
            )));
        }
        let pipeline = Arc::new(Pipeline::new(
            &self.gpu,
            &program.compile(adapter.is_software())?,
        )?);
        self.pipelines.push((program.clone(), pipeline.clone()));
        Ok(pipeline)
    }

    /// Traces at most `CHUNK_RAYS` rays, and at least one.
    pub fn trace(
        &mut self,
        rays: &[Ray],
        settings: &Settings,
        tuning: &Tuning,
        hits: &mut [Hit],
    ) -> Result<Timing> {
        self.hits.fill(size_of_val(hits), POISON)?;
        self.alarm.mapped()?.fill(0);
        let start = Instant::now();
        self.staging.upload(rays, &self.rays)?;
        let upload = Some(start.elapsed());

        let Elapsed { device, host } = self.run(rays.len(), settings, tuning)?;

        let start = Instant::now();
        self.staging.download(&self.hits, hits)?;
        let readback = Some(start.elapsed());
        if self.alarm.mapped()?[0] != 0 {
            return Err(Error::Failed(
                "the driver cut the shader's loops short; a kernel that loops needs a GPU or a newer Mesa".into(),
            ));
        }
        if let Some(ray) = hits.iter().position(|hit| hit.primitive == POISON) {
            return Err(Error::Failed(format!(
                "the device wrote no hit for ray {ray}"
            )));
        }
        Ok(Timing {
            device,
            host,
            upload,
            readback,
        })
    }

    /// Turns the uploaded rays into hits.
    fn run(&mut self, rays: usize, settings: &Settings, tuning: &Tuning) -> Result<Elapsed> {
        let shape = tuning.shape(settings, rays, self.prepared()?.scene.triangles.len());
        let main = match settings.schedule {
            Loop::Simple => "loops/simple.comp",
            Loop::Tuned => "loops/tuned.comp",
            Loop::Screened => "loops/screened.comp",
        };
        let key = (
            Program {
                shape,
                ..Program::with_kernel(main, settings)
            },
            rays,
        );
        let ceiling = if settings.query == Query::Shadow {
            tuning.shadow_pairs
        } else {
            u64::MAX
        }
        .min(tuning.most_pairs);
        let known = self.paces.iter().position(|(known, _)| *known == key);
        let mut pace = known.map_or(
            Pace {
                pairs: tuning.first_pairs.min(ceiling),
                ceiling,
            },
            |at| self.paces.swap_remove(at).1,
        );
        let limits = Limits {
            rays_per_workgroup: shape.rays_per_invocation * WORKGROUP_SIZE,
            wanted_workgroups: if settings.schedule == Loop::Simple {
                1
            } else {
                tuning.wanted_workgroups
            },
            triangles_per_invocation: tuning.triangles_per_invocation,
            least_parallel_rays: tuning.least_parallel_rays,
        };
        let mut batcher = Batcher::new(rays as u32, steps(self.prepared()?, tuning), limits);
        let mut total = Elapsed {
            device: Some(Duration::ZERO),
            host: Duration::ZERO,
        };
        loop {
            let dispatches = batcher.next_submission(pace.pairs);
            if dispatches.is_empty() {
                self.paces.push((key, pace));
                return Ok(total);
            }
            let elapsed = self.submit(&dispatches, &key.0, settings)?;
            pace.observe(
                dispatches.iter().map(|dispatch| dispatch.pairs).sum(),
                elapsed.device.unwrap_or(elapsed.host),
            );
            total.device = total
                .device
                .zip(elapsed.device)
                .map(|(sum, more)| sum + more);
            total.host += elapsed.host;
        }
    }

    fn submit(
        &mut self,
        dispatches: &[Dispatch],
        program: &Program,
        settings: &Settings,
    ) -> Result<Elapsed> {
        let pipelines = dispatches.iter().map(|dispatch| match dispatch.step {
            Step::Analytic => self.pipeline(&Program::with_kernel("loops/simple.comp", settings)),
            Step::Triangles { .. } => self.pipeline(program),
            Step::Merge => self.pipeline(&Program {
                shadow: program.shadow,
                ..Program::plain("loops/merge.comp")
            }),
        });
        let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
        let geometry = self.prepared()?;
        self.gpu.submit(|commands| {
            for (index, (dispatch, pipeline)) in dispatches.iter().zip(&pipelines).enumerate() {
                let ray_count = dispatch.rays.len() as u32;
                let page = &geometry.pages[if let Step::Triangles { page, .. } = dispatch.step {
                    page
                } else {
                    0
                }];
                let mut control = TraceControl {
                    first_ray: dispatch.rays.start,
                    ray_count,
                    end_triangle: 0,
                    resumed_slices: dispatch.resumed_slices,
                    epsilon: settings.epsilon,
                    ..geometry.control(page)
                };
                let mut workgroups = [ray_count.div_ceil(WORKGROUP_SIZE), 1];
                if let Step::Triangles {
                    ref range,
                    slice_length,
                    ..
                } = dispatch.step
                {
                    let first_triangle = range.start;
                    let end_triangle = range.end;
                    control = TraceControl {
                        first_triangle,
                        end_triangle,
                        slice_length,
                        sphere_count: 0,
                        plane_count: 0,
                        ..control
                    };
                    workgroups = [
                        workgroups[0].div_ceil(program.shape.rays_per_invocation),
                        (range.len() as u32).div_ceil(slice_length),
                    ];
                }
                if index > 0 {
                    self.gpu.barrier(commands);
                }
                pipeline.dispatch(commands, &page.set, &control, workgroups);
            }
        })
    }
}

fn steps(geometry: &Geometry, tuning: &Tuning) -> Vec<Step> {
    let pages = geometry.pages.iter().enumerate();
    let pages = pages.map(|(page, held)| Step::Triangles {
        page,
        range: 0..held.triangles.len() as u32,
        slice_length: 0,
    });
    let mut steps = Vec::from_iter(pages.chain([Step::Merge]));
    if geometry.scene.first_triangle() > 0 {
        steps.insert(
            if tuning.triangles_first {
                steps.len()
            } else {
                0
            },
            Step::Analytic,
        );
    }
    steps
}
