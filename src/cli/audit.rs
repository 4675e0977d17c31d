//! `audit`.

use clap::Args;

use super::flags::{AxisFlags, AxisUser, share};
use super::terminal::tell;
use super::unused::NoEffect;
use super::{say, say_json};
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::commands::audit::{Audit, AuditLimits, Scope, audit};
use crate::commands::check::{Check, Rule};
use crate::devices::device::{AUTO, Device};
use crate::geometry::scene::SceneSource;
use crate::plan::axes::{Axes, Axis};
use crate::rays::{RaySet, RaySource};
use crate::tracer::cpu::CPU;

/// Enough true hits, for most meshes, to confirm a loss of half the default limit.
const RAY_COUNT: u64 = 128 << 10;

#[derive(Args)]
#[command(
    after_help = "Here --ray-count defaults to 128k. With --spawn, --bias or --view-distance, --check and the safe ranges
cover acne and leaks as well as first hits.

Examples:
  raygauge audit mesh.obj
  raygauge audit mesh.obj --spawn normal --bias 1e-4 --offset 500 --check
  raygauge audit assets/*.glb --scale 0.01 --epsilon 1e-6 --check"
)]
pub struct AuditFlags {
    /// Mesh files, or generated scenes
    #[arg(required = true, value_name = "MESH")]
    meshes: Vec<String>,
    /// The share of true hits that may be lost. False hits, misplaced hits, acne and leaks each have the same limit
    #[arg(long, value_parser = share, default_value = "0.1%", value_name = "SHARE")]
    max_loss: f64,
    /// Exit with status 1 unless the 95% interval of each of those shares, and the counts below, are within limits
    #[arg(long)]
    check: bool,
    /// Triangles that rounding to f32 may flatten
    #[arg(long, default_value_t = 0, value_name = "COUNT")]
    max_collapsed: u64,
    /// Triangles that may be too small for the epsilon
    #[arg(long, default_value_t = 0, value_name = "COUNT")]
    max_never_hittable: u64,
    /// Seams that the mesh may have if rays pass through any
    #[arg(long, default_value_t = 0, value_name = "COUNT")]
    max_seams: u64,
    /// Print JSON: an array with an object for each mesh
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub axes: AxisFlags<AuditFlags>,
}

impl AxisUser for AuditFlags {
    fn never_uses(axis: Axis) -> NoEffect {
        match axis {
            Axis::Scene => Some("`audit` takes its meshes without a flag"),
            Axis::Tracer => Some("`audit` is about our own kernels; `grade` and `sweep` take it"),
            Axis::BoxTest | Axis::SphereTest => {
                Some("`audit` is about triangle tests; `grade` and `sweep` take it")
            }
            _ => None,
        }
    }
}

impl AuditFlags {
    pub fn run(self, listener: &Listener) -> Result<()> {
        let scenes = self
            .meshes
            .iter()
            .map(|mesh| SceneSource::parse(mesh, "".as_ref()));
        let (axes, mut device) = self.get_ready(scenes.flatten().collect(), listener)?;
        let mut answers = Vec::new();
        let mut errors = Vec::new();
        // One bad file should not hide the answers for the rest.
        for mesh in &self.meshes {
            let scene = SceneSource::parse(mesh, "".as_ref());
            match scene.and_then(|scene| self.one(scene, axes.clone(), &mut device, listener)) {
                Ok(answer) => {
                    if !self.json {
                        say(&answer)?;
                    }
                    answers.push(answer);
                }
                Err(error) => errors.push(error),
            }
        }
        if self.json {
            say_json(&answers)?;
        }
        let failed = answers
            .iter()
            .filter(|answer| self.check && !answer.failures.is_empty());
        let failed = failed.map(|answer| {
            let reasons = Vec::from_iter(answer.failures.iter().map(|failure| &*failure.why));
            Error::Failed(format!(
                "{} fails the check: {}",
                answer.mesh,
                reasons.join("; ")
            ))
        });
        let mut errors = failed.chain(errors);
        let last = errors.next_back();
        errors.for_each(|error| tell!("error: {error}"));
        last.map_or(Ok(()), Err)
    }

    /// The axes for each of these scenes, and the device.
    pub fn get_ready(
        &self,
        scene: Vec<SceneSource>,
        listener: &Listener,
    ) -> Result<(Axes, Device)> {
        if self.max_loss == 0.0 {
            return Err(invalid!(
                "no number of rays can show a loss of 0; try --max-loss 0.01%"
            ));
        }
        let axes = self.axes.over(Axes {
            ray_count: vec![RAY_COUNT],
            ..Axes::default()
        })?;
        let mut traced = Axes {
            scene,
            ..axes.clone()
        };
        // An audit always has rays that leave the mesh, besides those of --rays.
        traced.rays.push(RaySource::Generated(RaySet::Bounce));
        self.axes.check_used(&[&traced], listener, |_| None)?;
        let device = open(&axes, listener)?;
        Ok((axes, device))
    }

    pub fn one(
        &self,
        scene: SceneSource,
        mut axes: Axes,
        device: &mut Device,
        listener: &Listener,
    ) -> Result<Audit> {
        let mesh = scene.argument();
        axes.scene = vec![scene];
        let mut values = axes.single("audit")?;
        if values.scene.has_only_spheres() {
            return Err(invalid!(
                "`audit` is about triangles, and {mesh} has only spheres; try `sweep --sphere-test lesson,stable,exact`"
            ));
        }
        let of_bounces = [Axis::Spawn, Axis::Bias, Axis::ViewDistance];
        let covers_spawn =
            values.rays.is_bounce() || of_bounces.iter().any(|&axis| self.axes.has(axis));
        // First hits still need rays of their own.
        if values.rays.is_bounce() {
            values.rays = RaySource::Generated(RaySet::Random);
        }
        let limits = AuditLimits {
            check: Check {
                rule: Rule::EachRate,
                limit: self.max_loss,
            },
            max_collapsed: self.max_collapsed,
            max_never_hittable: self.max_never_hittable,
            max_seams: self.max_seams,
            scope: match covers_spawn {
                true => Scope::Both,
                false => Scope::FirstHits,
            },
        };
        listener.step(format!("Auditing {mesh}."));
        audit(device, &values, limits, listener)
    }
}

/// An audit is about hits, so without a GPU `auto` takes `cpu`: far faster than software Vulkan.
fn open(axes: &Axes, listener: &Listener) -> Result<Device> {
    let values = axes.single("audit")?;
    let needs_vulkan =
        values.kernel.path().is_some() || values.schedule.description().on_cpu.is_none();
    if values.device != AUTO || needs_vulkan {
        return Device::open_with(&values.device, listener);
    }
    match Device::open(AUTO)? {
        device if device.is_gpu() => {
            // It is opened anew to be heard, and should find its memory free.
            drop(device);
            Device::open_with(AUTO, listener)
        }
        _ => {
            listener.step(
                "No GPU is in use, so the audit runs on cpu. `raygauge devices` says how to get a driver.".into()
            );
            Device::open(CPU)
        }
    }
}
