//! `grade`.

use numpy::PyArray2;
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;
use pythonize::pythonize;

use super::arrays::new_table;
use super::call::run;
use super::function::TracerArgument;
use super::keywords::Keywords;
use super::scene::HeldScene;
use crate::base::Result;
use crate::base::error::invalid;
use crate::cli::grade::GradeFlags;
use crate::commands::grade::{SavedGrade, withdraw};
use crate::devices::named::NamedTracer;
use crate::geometry::ray::Ray;
use crate::grade::battery::BARYCENTRICS;
use crate::grade::outcome::{CheckStatus, GradedCheck};
use crate::grade::reproducer::Language;
use crate::grade::spheres::NORMALS;
use crate::plan::axes::Axis;

/// How `_tracers.py` refuses culling to a function that was not written for it.
const LACKS_CULL: &str = "it has no parameter `cull`";

/// The arguments of the class `Grade`.
#[derive(IntoPyObject)]
pub struct GradeFields<'py> {
    subject: String,
    passed: bool,
    summary: String,
    text: String,
    complaint: String,
    checks: Vec<CheckFields<'py>>,
}

#[derive(IntoPyObject)]
struct CheckFields<'py> {
    values: Bound<'py, PyAny>,
    error: Option<Py<PyBaseException>>,
    reproducer: Option<ReproducerFields<'py>>,
}

#[derive(IntoPyObject)]
struct ReproducerFields<'py> {
    scene: HeldScene,
    rays: Bound<'py, PyArray2<f32>>,
    query: &'static str,
    cull: &'static str,
    code: Option<String>,
}

/// Whether a check is about a part of the interface that a function may leave out, and this one has.
fn is_left_out(check: &GradedCheck) -> bool {
    let lacks_cull = check
        .reason
        .as_ref()
        .is_some_and(|reason| reason.ends_with(LACKS_CULL));
    let lacks_values = check
        .reason
        .as_ref()
        .is_some_and(|reason| reason.starts_with("it gives no"));
    check.status == CheckStatus::Unsupported
        && (lacks_cull || (lacks_values && [BARYCENTRICS, NORMALS].contains(&check.name)))
}

#[pyfunction]
pub fn grade<'py>(
    py: Python<'py>,
    tracer: Option<TracerArgument>,
    keywords: Keywords,
) -> PyResult<GradeFields<'py>> {
    let others = ["waive", "only", "all_faults", "timeout", "out"];
    let mut flags: GradeFlags = keywords.parse(|axis| axis != Axis::Tracer, &others, &[])?;
    flags.programs.leaves_signals = true;
    let (grade, cases, [text, complaint], exceptions) = run(py, move |caller| {
        if let Some(tracer) = tracer {
            let tracers = tracer.named(caller)?;
            flags
                .axes
                .hold(Axis::Tracer, move |axes| axes.tracer.clone_from(&tracers));
        }
        flags.check_has_subject().map_err(|_| {
            invalid!("say what to grade: a function, a kernel, a box_test or a sphere_test")
        })?;
        flags.out.iter().try_for_each(|folder| withdraw(folder))?;
        let mut graded = flags.grade(&caller.listener, |_, _| Ok(()))?;
        // A check that was asked for by name must be made.
        if matches!(graded.values.tracer, NamedTracer::Function(..)) && !keywords.has("only") {
            graded
                .grade
                .checks
                .iter_mut()
                .for_each(|check| check.waived |= is_left_out(check));
        }
        flags
            .out
            .iter()
            .try_for_each(|folder| SavedGrade::new(&graded, folder)?.save(folder))?;
        // These need the truth, and so the threads of this call.
        let case = |check: &GradedCheck| {
            let reproducer = check.reproducer.as_ref()?;
            let scene = HeldScene::of_scene(check.name, &reproducer.scene, &caller.listener);
            Some(scene.map(|scene| (scene, check.code(Language::Python))))
        };
        let grade = graded.grade;
        let cases: Vec<_> = grade
            .checks
            .iter()
            .map(|check| case(check).transpose())
            .collect::<Result<_>>()?;
        let texts = [
            grade.text(Language::Python),
            grade.complaint(Language::Python),
        ];
        Ok((grade, cases, texts, caller.exceptions.clone()))
    })?;
    let mut checks = Vec::new();
    for (check, case) in grade.checks.iter().zip(cases) {
        let reproducer = check
            .reproducer
            .as_ref()
            .zip(case)
            .map(|(reproducer, (scene, code))| {
                PyResult::Ok(ReproducerFields {
                    scene,
                    rays: new_table(py, reproducer.rays.iter().map(Ray::in_file_order).collect())?,
                    query: reproducer.query.word(),
                    cull: reproducer.cull.word(),
                    code,
                })
            });
        let reason = check
            .reason
            .as_ref()
            .filter(|_| check.status == CheckStatus::Failed);
        checks.push(CheckFields {
            values: pythonize(py, check)?,
            error: reason
                .and_then(|reason| exceptions.behind(py, reason))
                .map(|error| error.into_value(py)),
            reproducer: reproducer.transpose()?,
        });
    }
    Ok(GradeFields {
        passed: grade.passed(),
        summary: grade.summary(),
        text,
        complaint,
        checks,
        subject: grade.subject,
    })
}
