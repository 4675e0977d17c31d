//! A fixed battery of checks that says what is wrong with a kernel or a tracer.

pub mod aims;
pub mod battery;
mod blame;
mod bugs;
mod closure;
mod counts;
pub mod grader;
pub mod outcome;
pub mod reproducer;
pub mod scenes;
pub mod spheres;
mod symptom;
#[cfg(test)]
mod tests;
mod tree_scenes;

use self::closure::ClosureTracer;
use self::grader::Grader;
use self::outcome::Grade;
use crate::base::Result;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::tracer::interface::{Settings, Tracer};

/// Puts a tracer through every check, and says what can be shown of the bug behind each fault.
///
/// It is an error if the tracer cannot answer even the first check. A [`Grader`] takes other
/// [`Settings`], and gives each check as it ends.
pub fn grade(tracer: &mut dyn Tracer) -> Result<Grade> {
    Grader::new(tracer, &Settings::default()).finish()
}

/// The same [`grade`] for a function that builds what it needs for a scene, and gives a hit for each
/// ray. It must honour `settings.cull`. The closest hit is a right answer to either query.
///
/// ```
/// use raygauge::{Hit, grade_fn};
///
/// let grade = grade_fn(|_scene, rays, _settings| vec![Hit::MISS; rays.len()])?;
/// assert!(!grade.passed());
/// assert_eq!(grade.checks[0].bug, Some("no-front-hits"));
/// # Ok::<(), raygauge::Error>(())
/// ```
pub fn grade_fn(trace: impl FnMut(&Scene, &[Ray], &Settings) -> Vec<Hit>) -> Result<Grade> {
    grade(&mut ClosureTracer { trace, scene: None })
}
