//! The one trait that every tracer implements, ours and yours.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use super::boxes::BoxTest;
use super::cpu_tree::CPU_TREE;
use super::diagnosis::Diagnosis;
use super::kernels::Kernel;
use super::loops::Loop;
use super::spheres::SphereTest;
use crate::base::error::invalid;
use crate::base::stop::Stopped;
use crate::base::words::{Arithmetic, Cause, Cull, Query};
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;

/// The threshold that the course teaches.
pub(crate) const COURSE_EPSILON: f64 = 1e-7;

/// Marks a hit that the tracer has yet to write, so that an earlier one cannot pass for it.
const UNWRITTEN: Hit = Hit {
    primitive: u32::MAX - 1,
    ..Hit::MISS
};

/// Anything that turns rays into hits. Give yours to [`grade`](crate::grade()) to find its bugs, or
/// to `Study::tracer` for the same sweeps, verdicts and charts as ours.
pub trait Tracer {
    /// What rows and charts call this tracer.
    fn name(&self) -> String;

    /// Does the work that does not depend on rays, such as building a tree. It is timed as
    /// `prepare_ms`. Return [`Error::Unsupported`] for a scene that you cannot trace.
    fn prepare(&mut self, scene: &Scene) -> Result<()>;

    /// Writes one hit for each ray against the prepared scene, honouring the query and the culling
    /// of `settings`. For a shadow query any blocker will do. A query for crossings is answered with
    /// [`Hit::crossings`].
    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing>;

    /// Tests each ray against its one primitive, to name the cause of a lost hit. Without this,
    /// causes are `unnamed`.
    fn diagnose(&mut self, pairs: &[(Ray, u32)], settings: &Settings) -> Result<Vec<Diagnosis>> {
        let _ = settings;
        Ok(vec![Diagnosis::rejected(Cause::Unnamed); pairs.len()])
    }

    /// Checks that the prepared scene arrived intact. It is called after [`prepare`](Self::prepare),
    /// and is not timed.
    fn check_prepared(&mut self) -> Result<()> {
        Ok(())
    }

    /// Is called before each timed trace, since a GPU that is partly idle lowers its clocks. Bring
    /// them up again here, and give the share of its full speed that the device reached if you know
    /// it. A row is warned of when that stays under 0.97.
    fn wake(&mut self) -> Result<Option<f64>> {
        Ok(None)
    }

    /// The GPU that it traces on, or `cpu`. A finding on its speed names it, or says that it is not known.
    fn runs_on(&self) -> Option<String> {
        None
    }

    /// How many CPU threads it traces on. Leave it out for a GPU.
    fn threads(&self) -> Option<usize> {
        None
    }

    /// Whether it cannot be asked for a hit at exactly t = 0, because its interval is open and may
    /// not start below 0. Such a hit is then not held against it.
    fn excludes_origin(&self) -> bool {
        false
    }

    /// Whether it traces a scene's instances as such, and not only the triangles that they make.
    /// [`grade`](crate::grade()) then checks those too.
    fn takes_instances(&self) -> bool {
        false
    }

    /// Whether it traces [spheres](Scene::spheres), so that [`grade`](crate::grade()) is to check those.
    fn takes_spheres(&self) -> bool {
        false
    }

    /// Whether [`grade`](crate::grade()) is to check triangles. Say no for a tracer that has only spheres.
    fn takes_triangles(&self) -> bool {
        true
    }

    /// Whether it runs the kernel of the [`Settings`] on every pair, as ours do. A fault is then the
    /// kernel's, and is never blamed on a tree.
    fn is_exhaustive(&self) -> bool {
        false
    }
}

/// How rays are traced. Start from the default, which is that of the command line.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Closest hit, shadow or crossings.
    pub query: Query,
    /// Which sides of a triangle can be hit.
    pub cull: Cull,
    /// The triangle test.
    pub kernel: Kernel,
    /// The kernel's threshold, if it has one.
    pub epsilon: f32,
    /// The order in which pairs are visited.
    pub schedule: Loop,
    /// Whether the driver may round as it likes.
    pub arithmetic: Arithmetic,
    /// What a ray must pass, with a triangle's own box, before the kernel sees it.
    pub box_test: BoxTest,
    /// The test of a sphere, which also decides whether planes are exact.
    pub sphere_test: SphereTest,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            query: Query::Closest,
            cull: Cull::None,
            kernel: Kernel::default(),
            epsilon: COURSE_EPSILON as f32,
            schedule: Loop::Tuned,
            arithmetic: Arithmetic::Native,
            box_test: BoxTest::default(),
            sphere_test: SphereTest::default(),
        }
    }
}

/// How long a call of [`Tracer::trace`] took.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    /// By the device's own clock, if it has one that works.
    pub(crate) device: Option<Duration>,
    /// How long the host waited for the same work.
    pub(crate) host: Duration,
    pub(crate) upload: Option<Duration>,
    pub(crate) readback: Option<Duration>,
    /// How many pairs the filter of the `exact` kernel could not reject.
    pub(crate) exact_steps: Option<u64>,
}

impl Timing {
    /// The start of a sum.
    pub(crate) const ZERO: Self = Self {
        device: Some(Duration::ZERO),
        host: Duration::ZERO,
        upload: Some(Duration::ZERO),
        readback: Some(Duration::ZERO),
        exact_steps: Some(0),
    };

    /// Runs `work` and times it by the wall clock. Bare WebAssembly has none, so there it takes no time.
    pub fn of(work: impl FnOnce()) -> Self {
        let start = cfg!(not(target_os = "unknown")).then(Instant::now);
        work();
        Self::on_host(start.map_or(Duration::ZERO, |start| start.elapsed()))
    }

    pub(crate) fn on_host(host: Duration) -> Self {
        Self {
            device: None,
            host,
            upload: None,
            readback: None,
            exact_steps: None,
        }
    }

    /// Adds what a device's own clock measured for the same work.
    #[must_use]
    pub fn on_device(self, time: Duration) -> Self {
        Self {
            device: Some(time),
            ..self
        }
    }

    /// The time to turn uploaded rays into hits: by the device's clock, or else by the host's.
    pub fn time(&self) -> Duration {
        self.device.unwrap_or(self.host)
    }

    /// Both pieces of work together. What either lacks, the sum lacks.
    pub(crate) fn plus(self, other: Self) -> Self {
        let sum = |a: Option<Duration>, b: Option<Duration>| Some(a? + b?);
        Self {
            device: sum(self.device, other.device),
            host: self.host + other.host,
            upload: sum(self.upload, other.upload),
            readback: sum(self.readback, other.readback),
            exact_steps: self.exact_steps.zip(other.exact_steps).map(|(a, b)| a + b),
        }
    }
}

/// Refuses a scene that has more than triangles, for a tracer called `who`.
pub(crate) fn check_only_triangles(scene: &Scene, who: &str) -> Result<()> {
    match scene.first_triangle() {
        0 => Ok(()),
        _ => Err(Error::Unsupported(format!(
            "{who} takes only triangles, not spheres and planes"
        ))),
    }
}

pub(crate) fn check_one_hit_each(rays: &[Ray], hits: &[Hit]) -> Result<()> {
    if rays.len() == hits.len() {
        return Ok(());
    }
    Err(invalid!(
        "{} rays need as many hits, not {}",
        rays.len(),
        hits.len()
    ))
}

/// Refuses what our tracers cannot diagnose.
pub(crate) fn check_pairs(scene: &Scene, pairs: &[(Ray, u32)], settings: &Settings) -> Result<()> {
    settings.check()?;
    pairs
        .iter()
        .try_for_each(|pair| scene.check_primitive(pair.1))
}

/// Traces into `hits`, and fails unless the tracer wrote every one of them.
pub(crate) fn trace_all(
    tracer: &mut dyn Tracer,
    rays: &[Ray],
    settings: &Settings,
    hits: &mut [Hit],
) -> Result<Timing> {
    hits.fill(UNWRITTEN);
    let timing = unless_it_panics(|| tracer.trace(rays, settings, hits))?;
    match hits
        .iter()
        .position(|hit| hit.primitive == UNWRITTEN.primitive)
    {
        Some(ray) => Err(Error::Failed(format!(
            "the tracer wrote nothing for ray {ray}; a miss is Hit::MISS"
        ))),
        None => Ok(timing),
    }
}

pub(crate) fn not_prepared() -> Error {
    invalid!("no scene is prepared; call `prepare` first")
}

impl Settings {
    pub(crate) fn sphere_test_in_use(&self) -> SphereTest {
        self.sphere_test.under(&self.kernel)
    }

    /// Whether a user wrote the test of a triangle or of a sphere, which may then name no cause.
    pub(crate) fn has_users_test(&self) -> bool {
        self.kernel.path().or(self.sphere_test.path()).is_some()
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self.epsilon {
            0.0..=f32::MAX => Ok(()),
            other => Err(invalid!(
                "epsilon must be finite and not negative, not {other}"
            )),
        }
    }
}

/// Gives a tracer its scene, and checks that the scene arrived.
pub(crate) fn prepare_checked(tracer: &mut dyn Tracer, scene: &Scene) -> Result<()> {
    unless_it_panics(|| tracer.prepare(scene))?;
    tracer.check_prepared()
}

/// A tracer in Rust that panics has failed, as a program has that crashes.
fn unless_it_panics<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        if panic.is::<Stopped>() {
            resume_unwind(panic);
        }
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied());
        Err(Error::Failed(format!(
            "the tracer panicked: {}",
            text.unwrap_or("it gave no message")
        )))
    })
}

/// Who answers under these settings, as in "with lesson on cpu".
pub(crate) fn answerer(tracer: &dyn Tracer, settings: &Settings) -> String {
    let boxes = match settings.box_test.is_none() {
        true => String::new(),
        false => format!(" behind the {} box test", settings.box_test),
    };
    let spheres = match settings.sphere_test.is_chosen() {
        true => format!(" and the {} sphere test", settings.sphere_test),
        false => String::new(),
    };
    match tracer.is_exhaustive() {
        true => format!("{}{boxes}{spheres} on {}", settings.kernel, tracer.name()),
        false if tracer.name() == CPU_TREE => format!("{CPU_TREE}{boxes}"),
        false => tracer.name(),
    }
}
