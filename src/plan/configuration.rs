//! Hands the values of the axes to the code that uses them.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::axes::{Axis, Configuration};
use super::axis::Level;
use crate::base::Result;
use crate::base::listener::Listener;
use crate::devices::named::NamedTracer;
use crate::devices::open::OpenTracer;
use crate::geometry::scene::Placement;
use crate::rays::spawn::{Protection, Spawn};
use crate::rays::spheres::USUAL_RADII;
use crate::rays::{RaySet, RaySource, RaySpec};
use crate::tracer::interface::Settings;
use crate::tracer::kernels::Kernel;
use crate::tracer::spheres::SphereTest;
use crate::workload::spec::{SceneSpec, Workload};

impl Configuration {
    pub fn workload(&self) -> Workload {
        Workload {
            scene: SceneSpec {
                source: self.scene.clone(),
                triangles: self.triangles,
                placement: Placement {
                    scale: self.scale,
                    offset: self.offset,
                },
            },
            rays: RaySpec {
                source: self.rays.clone(),
                count: self.ray_count,
                seed: self.seed,
                direction_length: self.direction_length,
                protection: self.protection().unwrap_or_default(),
                first_test: self.first_test(),
                first_sphere_test: self.first_sphere_test(),
                radii: self.radii_in_use().unwrap_or(USUAL_RADII),
                view_distance: self.view_distance_in_use().unwrap_or(1.0),
                targets: None,
            },
            query: self.query,
            cull: self.cull,
        }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            query: self.query,
            cull: self.cull,
            kernel: self.kernel.clone(),
            epsilon: self.epsilon as f32,
            schedule: self.schedule,
            arithmetic: self.arithmetic,
            box_test: self.box_test.clone(),
            sphere_test: self.sphere_test.clone(),
        }
    }

    /// An outside program may take `timeout` for each run.
    pub fn open_tracer(
        &self,
        timeout: Duration,
        listener: &Listener,
    ) -> Result<Box<dyn OpenTracer>> {
        self.tracer.open(&self.device, timeout, listener)
    }

    /// The flags of these levels that its tracer has a use for. A saved scene and ray file already
    /// hold all that the levels before the question decide.
    pub fn flags_of(&self, levels: RangeInclusive<Level>) -> Vec<String> {
        let is_ours = self.tracer == NamedTracer::Exhaustive;
        let matters = |axis: &&Axis| match (axis, axis.description().level) {
            (_, level) if !levels.contains(&level) => false,
            (Axis::Tracer, _) => !is_ours,
            (Axis::Device, _) => self.tracer.takes_a_device(),
            (Axis::BoxTest, _) => self.tracer.takes_a_box_test() && !self.box_test.is_none(),
            (Axis::SphereTest, _) => is_ours && self.sphere_test.is_chosen(),
            (Axis::Epsilon, _) if self.scene.has_only_spheres() => false,
            (_, level) => is_ours || level != Level::Method,
        };
        let axes = Axis::ALL.iter().filter(matters);
        Vec::from_iter(axes.flat_map(|&axis| [axis.flag(), self.argument(axis)]))
    }

    /// As typed, before rounding to f32. `None` for a kernel that ignores it.
    pub fn epsilon_in_use(&self) -> Option<f64> {
        (self.kernel.uses_epsilon() && !self.scene.has_only_spheres()).then_some(self.epsilon)
    }

    /// `None` for rays that leave no surface.
    pub fn spawn_in_use(&self) -> Option<Spawn> {
        self.rays.is_bounce().then_some(self.spawn)
    }

    pub fn bias_in_use(&self) -> Option<f64> {
        self.spawn_in_use()?.has_bias().then_some(self.bias)
    }

    pub fn view_distance_in_use(&self) -> Option<f64> {
        self.rays.is_bounce().then_some(self.view_distance)
    }

    pub fn radii_in_use(&self) -> Option<f64> {
        (self.rays == RaySource::Generated(RaySet::Distant)).then_some(self.radii)
    }

    /// `None` for a scene without spheres.
    pub fn sphere_test_in_use(&self) -> Option<SphereTest> {
        self.scene
            .has_spheres()
            .then(|| self.sphere_test.under(&self.kernel))
    }

    pub fn protection(&self) -> Option<Protection> {
        Some(Protection {
            spawn: self.spawn_in_use()?,
            bias: self.bias as f32,
        })
    }

    /// The test whose t puts `bounce` rays where they start. It runs on the CPU, so that the rays are
    /// the same on every device. The course's stands in for a test that cannot.
    fn first_test(&self) -> Kernel {
        let is_built_in = self.tracer == NamedTracer::Exhaustive && self.kernel.path().is_none();
        match self.rays.is_bounce() && is_built_in {
            true => self.kernel.clone(),
            false => Kernel::default(),
        }
    }

    /// The same for a ray that starts on a sphere or a plane.
    fn first_sphere_test(&self) -> SphereTest {
        let is_ours = self.rays.is_bounce() && self.tracer == NamedTracer::Exhaustive;
        let test = self
            .sphere_test_in_use()
            .filter(|test| is_ours && test.path().is_none());
        test.unwrap_or_default().under(&Kernel::default())
    }

    pub fn generates_rays(&self) -> bool {
        self.rays.is_generated()
    }
}
