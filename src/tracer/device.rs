//! Our own tracer, on a Vulkan device or on the CPU.

use rayon::prelude::*;

use super::choice;
use super::compute::{ComputeTracer, FetchComparison};
use super::cpu;
use super::cpu::SearchRules;
use super::device_record::{DeviceKind, DeviceRecord, MatrixRecord};
use super::diagnosis::Diagnosis;
use super::interface::{
    Settings, Timing, Tracer, check_one_hit_each, check_primitive, not_prepared, trace_all,
};
use crate::base::notice::say_once;
use crate::base::words::Arithmetic;
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, HitRecord, Ray};
use crate::geometry::scene::Scene;
use crate::vulkan::adapter::{Adapter, adapters};

pub(crate) const AUTO: &str = "auto";
pub(crate) const CPU: &str = "cpu";

enum Backend {
    Cpu,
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
    scene: Option<Scene>,
    notice: Option<String>,
}

impl Device {
    /// Opens `auto`, `cpu`, an index from `raygauge devices`, or the device whose name is or
    /// contains `choice`. `auto` takes the first that works of the hardware GPUs, the software
    /// Vulkan devices and `cpu`.
    pub fn open(choice: &str) -> Result<Self> {
        match choice.trim().to_lowercase().as_str() {
            CPU => Ok(Self::cpu()),
            AUTO => Ok(Self::automatic()),
            wanted => Self::on(choice::find(wanted)?),
        }
    }

    fn cpu() -> Self {
        Self {
            backend: Backend::Cpu,
            scene: None,
            notice: None,
        }
    }

    pub(crate) fn on(adapter: Adapter) -> Result<Self> {
        Ok(Self {
            backend: Backend::Vulkan(ComputeTracer::open(adapter)?.into()),
            ..Self::cpu()
        })
    }

    fn automatic() -> Self {
        let candidates = adapters().map(|mut adapters| {
            adapters.sort_by_key(Adapter::rank);
            adapters
        });
        let (opened, notice) = choice::first_usable(candidates, Self::on);
        Self {
            notice,
            ..opened.unwrap_or_else(Self::cpu)
        }
    }

    /// Why `auto` did not get a GPU, or not the first one that it tried, and what to do about it.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    /// The whole record of each ray's hit in the prepared scene.
    pub fn hit_records(&mut self, rays: &[Ray], settings: &Settings) -> Result<Vec<HitRecord>> {
        let mut hits = vec![Hit::MISS; rays.len()];
        trace_all(self, rays, settings, &mut hits)?;
        let scene = self.scene.as_ref().ok_or_else(not_prepared)?;
        let strict = settings.arithmetic == Arithmetic::Strict;
        match &mut self.backend {
            Backend::Cpu => Ok(cpu::hit_records(scene, rays, &hits)),
            Backend::Vulkan(tracer) => {
                tracer.with(|workspace, _| workspace.hit_records(rays, &hits, strict))
            }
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

    pub(crate) fn adapter(&self) -> Option<&Adapter> {
        match &self.backend {
            Backend::Cpu => None,
            Backend::Vulkan(tracer) => Some(&tracer.adapter),
        }
    }

    pub(crate) fn compute(&mut self) -> Option<&mut ComputeTracer> {
        match &mut self.backend {
            Backend::Cpu => None,
            Backend::Vulkan(tracer) => Some(tracer),
        }
    }

    /// What the device is and how it rounds, and if `with_ceiling` how fast it can multiply and add.
    pub(crate) fn describe(&mut self, with_ceiling: bool) -> Result<DeviceRecord> {
        let Some(tracer) = self.compute() else {
            return Ok(DeviceRecord {
                name: CPU.into(),
                kind: DeviceKind::Cpu,
                driver: cpu::description(),
                has_f64: true,
                has_driver_tree: Some(false),
                ..DeviceRecord::default()
            });
        };
        let mut record = DeviceRecord::of(&tracer.adapter);
        let observed = tracer.with(|workspace, _| workspace.arithmetic())?;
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

    pub(crate) fn describe_matrices(&mut self) -> Result<MatrixRecord> {
        let choice = match self.compute() {
            Some(tracer) => tracer.with(|workspace, _| workspace.matrices())?,
            None => Err("a Vulkan device"),
        };
        Ok(match choice {
            Ok(shape) => MatrixRecord::Uses(shape.to_string()),
            Err(needs) => MatrixRecord::Needs(needs.into()),
        })
    }

    /// Packs vertices this many bytes apart from the next `prepare` on. The shader reads at 16.
    pub(crate) fn set_vertex_stride(&mut self, stride: usize) -> Result<()> {
        self.compute().ok_or_else(no_buffers)?.tuning.vertex_stride = stride;
        Ok(())
    }

    pub(crate) fn packs_wrongly(&self) -> bool {
        matches!(&self.backend, Backend::Vulkan(tracer) if tracer.tuning.vertex_stride != FetchComparison::read_offset(1))
    }

    /// What the shader fetches for these triangles of the prepared scene.
    pub(crate) fn witness(&mut self, triangles: &[usize]) -> Result<Vec<FetchComparison>> {
        self.compute()
            .ok_or_else(no_buffers)?
            .with(|workspace, tuning| workspace.witness(triangles, tuning))
    }
}

/// Opens a device, and passes on what `auto` has to say.
pub fn open_device(choice: &str) -> Result<Device> {
    Device::open(choice).map(with_notice)
}

pub fn with_notice(device: Device) -> Device {
    if let Some(notice) = device.notice() {
        say_once(notice.into());
    }
    device
}

fn no_buffers() -> Error {
    Error::Input("this needs a Vulkan device: `cpu` has no buffers to misread".into())
}

fn check_epsilon(settings: &Settings) -> Result<()> {
    match settings.epsilon {
        0.0..=f32::MAX => Ok(()),
        other => Err(Error::Input(format!(
            "epsilon must be finite and not negative, not {other}"
        ))),
    }
}

fn search_rules(
    &Settings {
        query,
        cull,
        epsilon,
        ..
    }: &Settings,
) -> SearchRules {
    SearchRules {
        query,
        cull,
        epsilon,
    }
}

impl Tracer for Device {
    fn name(&self) -> String {
        match &self.backend {
            Backend::Cpu => CPU.into(),
            Backend::Vulkan(tracer) => tracer.adapter.name.clone(),
        }
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.scene = None;
        self.compute()
            .map_or(Ok(()), |tracer| tracer.prepare(scene))?;
        self.scene = Some(scene.clone());
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let scene = self.scene.as_ref().ok_or_else(not_prepared)?;
        check_epsilon(settings)?;
        check_one_hit_each(rays, hits)?;
        match &mut self.backend {
            Backend::Vulkan(tracer) => tracer.trace(rays, settings, hits),
            Backend::Cpu => {
                let routines = settings.kernel.twin()?;
                let traversal = settings.schedule.description().on_cpu.ok_or_else(|| {
                    Error::Unsupported(format!(
                        "the `{}` loop needs a Vulkan device",
                        settings.schedule
                    ))
                })?;
                let rules = search_rules(settings);
                let mut steps = 0;
                let timing =
                    Timing::of(|| steps = (routines.trace)(scene, rays, traversal, rules, hits));
                Ok(Timing {
                    exact_steps: settings.kernel.is_exact().then_some(steps),
                    ..timing
                })
            }
        }
    }

    /// Fails unless the shader fetches the first and the last triangle as the host sent them.
    fn check_prepared(&mut self) -> Result<()> {
        let last = self
            .scene
            .as_ref()
            .ok_or_else(not_prepared)?
            .triangles
            .len()
            - 1;
        let comparisons = if self.compute().is_some() {
            self.witness(&[0, last])?
        } else {
            Vec::new()
        };
        match comparisons.iter().find(|comparison| !comparison.agrees()) {
            None => Ok(()),
            Some(FetchComparison { triangle, .. }) => Err(Error::Failed(format!(
                "the shader did not fetch triangle {triangle} as it was sent; `raygauge witness --triangle {triangle}` shows both"
            ))),
        }
    }

    fn wake(&mut self) -> Result<Option<f64>> {
        Device::wake(self)
    }

    fn diagnose(&mut self, pairs: &[(Ray, u32)], settings: &Settings) -> Result<Vec<Diagnosis>> {
        let scene = self.scene.as_ref().ok_or_else(not_prepared)?;
        check_epsilon(settings)?;
        pairs
            .iter()
            .try_for_each(|&(_, primitive)| check_primitive(scene, primitive))?;
        match &mut self.backend {
            Backend::Vulkan(tracer) => {
                tracer.with(|workspace, _| workspace.diagnose(pairs, settings))
            }
            Backend::Cpu => {
                let routines = settings.kernel.twin()?;
                let rules = search_rules(settings);
                Ok(pairs
                    .par_iter()
                    .map(|pair| (routines.diagnose)(scene, pair, rules))
                    .collect())
            }
        }
    }
}
