//! The tests of a sphere and of a plane. Each has GLSL in `shaders/spheres`, and here a twin for the CPU
//! that does the same operations in the same order. The GLSL explains the mathematics.

use std::path::Path;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::kernels::{Kernel, UserKernel, exact_spheres};
use crate::base::shader::{ShaderFile, shader};
use crate::base::words::{Cause, file_label, look_up, vocabulary};
use crate::base::{Error, Result};
use crate::geometry::ray::Ray;
use crate::geometry::shapes::tested::{TestOutcome, TestValues, check_distance, finite, reject_if};
use crate::geometry::shapes::{Plane, Primitive, Sphere};

vocabulary! {
    /// A built-in test of a ray against a sphere.
    SphereTestName as "sphere test" {
        /// The quadratic formula.
        Lesson = "lesson",
        /// The same roots, with less cancellation.
        Stable = "stable",
        /// No wrong answer, for planes too.
        Exact = "exact",
    }
}

/// What stands for the test that goes with the kernel.
pub const OF_KERNEL: &str = "auto";

#[derive(Debug, Clone, Default, PartialEq)]
pub enum SphereSource {
    #[default]
    OfKernel,
    BuiltIn(SphereTestName),
    User(Arc<UserKernel>),
}

/// A test of a ray against a sphere. Parse one from `lesson`, `stable`, `exact` or the path of a `.glsl`
/// file. The default, `auto`, is `exact` under the `exact` kernel and `lesson` under any other.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SphereTest(pub(crate) SphereSource);

impl std::fmt::Display for SphereTest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&self.path().map_or_else(|| self.argument(), file_label))
    }
}

impl SphereTest {
    pub(crate) fn named(name: &str) -> Result<Self> {
        let built_in = SphereTestName::ALL.iter();
        let built_in = built_in.map(|&test| (test.word(), SphereSource::BuiltIn(test)));
        let entries = built_in.chain([(OF_KERNEL, SphereSource::OfKernel)]);
        look_up("sphere test", name, entries).map(Self)
    }

    pub(crate) fn is_chosen(&self) -> bool {
        self.0 != SphereSource::OfKernel
    }

    /// The one that runs beside this kernel.
    pub(crate) fn under(&self, kernel: &Kernel) -> Self {
        match (self.is_chosen(), kernel.is_exact()) {
            (true, _) => self.clone(),
            (false, true) => Self(SphereSource::BuiltIn(SphereTestName::Exact)),
            (false, false) => Self(SphereSource::BuiltIn(SphereTestName::Lesson)),
        }
    }

    pub(crate) fn as_user(&self) -> Option<&UserKernel> {
        match &self.0 {
            SphereSource::User(user) => Some(user),
            _ => None,
        }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.as_user().map(UserKernel::path)
    }

    /// As typed after `--sphere-test`.
    pub(crate) fn argument(&self) -> String {
        match &self.0 {
            SphereSource::OfKernel => OF_KERNEL.into(),
            SphereSource::BuiltIn(test) => test.to_string(),
            SphereSource::User(user) => user.path().display().to_string(),
        }
    }

    pub(crate) fn glsl(&self) -> ShaderFile<'static> {
        match self.twin() {
            Ok(SphereTestName::Lesson) => shader!("spheres/lesson.glsl"),
            Ok(SphereTestName::Stable) => shader!("spheres/stable.glsl"),
            Ok(SphereTestName::Exact) => shader!("spheres/exact.glsl"),
            Err(_) => USERS_SPHERE_WRAPPER,
        }
    }

    /// What runs in its place on the CPU.
    pub(crate) fn twin(&self) -> Result<SphereTestName> {
        match self.0 {
            SphereSource::OfKernel => Ok(SphereTestName::Lesson),
            SphereSource::BuiltIn(test) => Ok(test),
            SphereSource::User(_) => Err(Error::Unsupported(
                "a GLSL sphere test needs a Vulkan device; `cpu` runs only the built-in ones"
                    .into(),
            )),
        }
    }
}

pub const USERS_SPHERE_WRAPPER: ShaderFile = shader!("spheres/user.glsl");

/// A sphere as a test receives it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TracedSphere {
    centre: Vec3,
    radius: f32,
}

impl From<&Sphere> for TracedSphere {
    fn from(sphere: &Sphere) -> Self {
        Self {
            centre: sphere.centre.as_vec3(),
            radius: sphere.radius as f32,
        }
    }
}

impl TracedSphere {
    /// The a, b and c of a t² − 2 b t + c = 0.
    #[inline(always)]
    fn quadratic(&self, ray: &Ray) -> [f32; 3] {
        let to_centre = self.centre - ray.origin;
        let c = to_centre.length_squared() - self.radius * self.radius;
        [
            ray.direction.length_squared(),
            to_centre.dot(ray.direction),
            c,
        ]
    }

    #[inline(always)]
    pub fn usual_discriminant(&self, ray: &Ray) -> f32 {
        let [a, b, c] = self.quadratic(ray);
        b * b - a * c
    }

    #[inline(always)]
    pub fn stable_discriminant(&self, ray: &Ray) -> f32 {
        let [a, b, _] = self.quadratic(ray);
        let aside = self.centre - ray.origin - ray.direction * (b / a);
        a * (self.radius * self.radius - aside.length_squared())
    }

    #[inline(always)]
    pub fn is_clearly_missed(&self, ray: &Ray) -> bool {
        exact_spheres::clearly_misses_sphere(self.centre, self.radius, ray)
    }
}

impl SphereTestName {
    /// Tests a sphere or a plane. `t_max` is the ray's own, and that of `ray` is the best t so far.
    pub(crate) fn test(
        self,
        primitive: &Primitive,
        ray: &Ray,
        t_max: f32,
        x: &mut TestValues,
    ) -> TestOutcome {
        match (primitive, self) {
            (Primitive::Sphere(sphere), Self::Exact) => {
                let TracedSphere { centre, radius } = sphere.into();
                exact_spheres::test_sphere(centre, radius, ray, t_max, x)
            }
            (Primitive::Plane(plane), Self::Exact) => {
                exact_spheres::test_plane(plane.point, plane.normal, ray, t_max, x)
            }
            (Primitive::Sphere(sphere), _) => self.test_sphere(sphere.into(), ray, x),
            (Primitive::Plane(plane), _) => test_plane(plane, ray, x),
            (Primitive::Triangle(_), _) => Err(Cause::Unnamed),
        }
    }

    fn test_sphere(self, sphere: TracedSphere, ray: &Ray, x: &mut TestValues) -> TestOutcome {
        let [a, b, c] = sphere.quadratic(ray);
        x.det = match self {
            Self::Stable => sphere.stable_discriminant(ray),
            _ => sphere.usual_discriminant(ray),
        };
        finite(x.det)?;
        reject_if(x.det < 0.0, Cause::Edge)?;

        let root = x.det.sqrt();
        let smaller = |q: f32| if q == 0.0 { 0.0 } else { c / q };
        let [near, far] = match self {
            Self::Stable if b < 0.0 => [(b - root) / a, smaller(b - root)],
            Self::Stable => [smaller(b + root), (b + root) / a],
            _ => [(b - root) / a, (b + root) / a],
        };
        let [has_near, has_far] = [near, far].map(|t| check_distance(t, ray).is_ok());
        x.has_both_roots = has_near && has_far;
        x.t = if near < ray.t_min || (x.wants_both_roots && !has_near) {
            far
        } else {
            near
        };
        check_distance(x.t, ray)
    }
}

fn test_plane(plane: &Plane, ray: &Ray, x: &mut TestValues) -> TestOutcome {
    x.det = plane.normal.dot(ray.direction);
    reject_if(x.det == 0.0, Cause::Determinant)?;
    x.t = (plane.point - ray.origin).dot(plane.normal) / x.det;
    check_distance(x.t, ray)
}
