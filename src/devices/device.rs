//! Our own tracer, on a Vulkan device or on the CPU.

use itertools::Itertools;

use super::choice;
use super::compute::{ComputeTracer, FetchComparison};
use super::open::OpenTracer;
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::words::Arithmetic;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, HitRecord, Ray};
use crate::geometry::scene::Scene;
use crate::system::device_record::{DeviceKind, DeviceRecord, MatrixRecord};
use crate::tracer::cpu::{self, CPU, CpuTracer};
use crate::tracer::diagnosis::Diagnosis;
use crate::tracer::interface::{Settings, Timing, Tracer, trace_all};
use crate::vulkan::adapter::{Adapter, adapters};

pub(crate) const AUTO: &str = "auto";

enum Backend {
    Cpu(Box<CpuTracer>),
    Vulkan(Box<ComputeTracer>),
}

/// The exhaustive tracer: every ray against every primitive.
///
/// ```
/// use raygauge::{Device, Ray, Scene, Settings, Tracer};
///
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let mut device = Device::open("cpu")?;
/// device.prepare(&Scene::from_triangles(&corners, &[[0, 1, 2]])?)?;
///
/// let ray = Ray::new([0.25, 0.5, 2.0], [0.0, 0.0, -1.0]);
/// let record = device.hit_records(&[ray], &Settings::default())?[0];
/// assert_eq!((record.t, record.barycentrics), (2.0, [0.25, 0.25, 0.5]));
/// # Ok::<(), raygauge::Error>(())
/// ```
pub struct Device {
    backend: Backend,

    notice: Option<String>,
}

impl Device {
    /// Opens `auto`, `cpu`, an index from `raygauge devices`, or the device whose name is or
    /// contains `choice`. `auto` takes the first that works of the hardware GPUs, the software
    /// Vulkan devices and `cpu`.
    pub fn open(choice: &str) -> Result<Self> {
        Self::open_with(choice, &Listener::default())
    }

    /// `listener` gets the [`notice`](Self::notice), and any later note.
    pub(crate) fn open_with(choice: &str, listener: &Listener) -> Result<Self> {
        let open = |mut adapter: Adapter| {
            adapter.listener = listener.clone();
            Self::on(adapter)
        };
        match choice.trim().to_lowercase().as_str() {
            CPU => Ok(Self::cpu()),
            AUTO => {
                let ranked = adapters().map(|all| all.into_iter().sorted_by_key(Adapter::rank));
                let (opened, notice) = choice::first_usable(ranked.map(Vec::from_iter), open);
                if let Some(notice) = &notice {
                    listener.note(notice.clone());
                }
                Ok(Self {
                    notice,
                    ..opened.unwrap_or_else(Self::cpu)
                })
            }
            wanted => open(choice::find(wanted)?),
        }
    }

    fn cpu() -> Self {
        Self {
            backend: Backend::Cpu(Box::default()),

            notice: None,
        }
    }

    pub(crate) fn on(adapter: Adapter) -> Result<Self> {
        Ok(Self {
            backend: Backend::Vulkan(ComputeTracer::open(adapter)?.into()),
            ..Self::cpu()
        })
    }

    /// Why `auto` did not get a GPU, or not the first one that it tried, and what to do about it.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    /// What there has been to say of a Vulkan device since it was opened, such as that it is short of memory.
    pub fn notes(&self) -> Vec<String> {
        self.adapter()
            .map_or(Vec::new(), |adapter| adapter.listener.notes())
    }

    /// The whole record of each ray's hit in the prepared scene.
    pub fn hit_records(&mut self, rays: &[Ray], settings: &Settings) -> Result<Vec<HitRecord>> {
        let mut hits = vec![Hit::MISS; rays.len()];
        trace_all(self, rays, settings, &mut hits)?;

        let strict = settings.arithmetic == Arithmetic::Strict;
        match &mut self.backend {
            Backend::Cpu(tracer) => Ok(cpu::hit_records(tracer.prepared()?, rays, &hits)),
            Backend::Vulkan(tracer) => tracer.workspace()?.hit_records(rays, &hits, strict),
        }
    }

    /// Whether this is graphics hardware, rather than software Vulkan or `cpu`.
    pub fn is_gpu(&self) -> bool {
        self.adapter().is_some_and(|adapter| !adapter.is_software())
    }

    /// Call this before each trace whose time matters: a GPU that is partly idle lowers its clocks.
    /// It works the GPU until they are up again, for 3 s at most, and gives the share of its full
    /// speed that it reached. For any other device it does nothing, and gives `None`.
    pub fn wake(&mut self) -> Result<Option<f64>> {
        let gpu = self
            .compute()
            .filter(|tracer| !tracer.adapter.is_software());
        gpu.map(|tracer| tracer.ceiling()?.wake()).transpose()
    }

    fn backend(&mut self) -> &mut dyn Tracer {
        match &mut self.backend {
            Backend::Cpu(tracer) => tracer.as_mut(),
            Backend::Vulkan(tracer) => tracer.as_mut(),
        }
    }

    /// Lets `cpu` skip pairs that its kernel cannot accept. That changes no hit, but its times then mean nothing.
    pub(crate) fn skip_hopeless_pairs(&mut self) {
        if let Backend::Cpu(tracer) = &mut self.backend {
            tracer.skips_pairs = true;
        }
    }

    pub(crate) fn adapter(&self) -> Option<&Adapter> {
        match &self.backend {
            Backend::Cpu(_) => None,
            Backend::Vulkan(tracer) => Some(&tracer.adapter),
        }
    }

    pub(crate) fn compute(&mut self) -> Option<&mut ComputeTracer> {
        match &mut self.backend {
            Backend::Cpu(_) => None,
            Backend::Vulkan(tracer) => Some(tracer),
        }
    }

    /// What the device is and how it rounds, and if `with_ceiling` how fast it can multiply and add.
    pub(crate) fn describe(&mut self, with_ceiling: bool) -> Result<DeviceRecord> {
        let Some(tracer) = self.compute() else {
            return Ok(DeviceRecord {
                name: CPU.into(),
                kind: DeviceKind::Cpu.into(),
                driver: cpu::description(),
                has_f64: true,
                has_driver_tree: Some(false),
                ..DeviceRecord::default()
            });
        };
        let mut record = DeviceRecord::of(&tracer.adapter);
        let observed = tracer.workspace()?.arithmetic()?;
        record.arithmetic = Some(observed);
        // MoltenVK offers to keep −0, yet writes a `precise` product as a × b + 0.
        if observed.keeps_negative_zero == Some(false) {
            record.preserves_special_values = Some(false);
        }
        if with_ceiling {
            record.fma_per_second = Some(tracer.ceiling()?.per_second);
        }
        Ok(record)
    }

    /// What the shader fetches for these triangles of the prepared scene.
    pub(crate) fn witness(&mut self, triangles: &[usize]) -> Result<Vec<FetchComparison>> {
        let tracer = self.compute().ok_or_else(no_buffers)?;
        tracer.workspace()?.witness(triangles)
    }
}

fn no_buffers() -> Error {
    invalid!("this needs a Vulkan device: `cpu` has no buffers to misread")
}

impl Tracer for Device {
    fn name(&self) -> String {
        self.adapter().map_or(CPU, |adapter| &adapter.name).into()
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.backend().prepare(scene)
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        self.backend().trace(rays, settings, hits)
    }

    /// Fails unless the shader fetches the first and the last triangle as the host sent them.
    fn check_prepared(&mut self) -> Result<()> {
        self.backend().check_prepared()
    }

    fn wake(&mut self) -> Result<Option<f64>> {
        Device::wake(self)
    }

    fn diagnose(&mut self, pairs: &[(Ray, u32)], settings: &Settings) -> Result<Vec<Diagnosis>> {
        self.backend().diagnose(pairs, settings)
    }

    fn is_exhaustive(&self) -> bool {
        true
    }
}

const PORTION_PAIRS_ON_GPU: u64 = 1 << 39;
const PORTION_PAIRS_ON_A_CORE: u64 = 1 << 30;
/// With fewer rays, a loop would spend its time on preparing the triangles.
const LEAST_PORTION: u64 = 4096;

impl OpenTracer for Device {
    fn tracer(&mut self) -> &mut dyn Tracer {
        self
    }

    fn driver(&self) -> Option<&str> {
        Some(&self.adapter()?.driver)
    }

    fn double(&mut self) -> Option<Box<dyn OpenTracer + Send>> {
        let backend = Backend::Vulkan(self.compute()?.double().ok()?.into());
        Some(Box::new(Self {
            backend,
            notice: None,
        }))
    }

    fn portion(&self, primitives: u64) -> usize {
        let pairs = match self.is_gpu() {
            true => PORTION_PAIRS_ON_GPU,
            false => PORTION_PAIRS_ON_A_CORE * rayon::current_num_threads() as u64,
        };
        (pairs / primitives.max(1)).max(LEAST_PORTION) as usize
    }

    fn matrices(&mut self) -> Result<Option<MatrixRecord>> {
        let choice = match self.compute() {
            Some(tracer) => tracer.workspace()?.matrices()?,
            None => Err("a Vulkan device"),
        };
        Ok(Some(match choice {
            Ok(shape) => MatrixRecord::Uses(shape.to_string()),
            Err(needs) => MatrixRecord::Needs(needs.into()),
        }))
    }

    fn records(&mut self, _: &Scene, rays: &[Ray], settings: &Settings) -> Result<Vec<HitRecord>> {
        self.hit_records(rays, settings)
    }

    fn set_vertex_stride(&mut self, stride: usize) -> Result<()> {
        self.compute().ok_or_else(no_buffers)?.tuning.vertex_stride = stride;
        Ok(())
    }

    fn packs_wrongly(&self) -> bool {
        matches!(&self.backend, Backend::Vulkan(tracer) if tracer.tuning.vertex_stride != FetchComparison::read_offset(1))
    }
}
