//! `judge`.

use numpy::PyArray1;
use pyo3::prelude::*;
use pythonize::pythonize;

use super::arrays::{AnswerArgument, RayArgument};
use super::call::run;
use super::keywords::Keywords;
use super::rays::is_keyword;
use super::scene::HeldScene;
use crate::base::words::{Cause, Severity, Verdict, Vocabulary};
use crate::cli::flags::AxisFlags;
use crate::cli::judge::{JudgeFlags, JudgeReport};
use crate::cli::unused::ignored_kernel;
use crate::commands::check::{Check, Rule};
use crate::commands::judge::GivenHits;
use crate::results::ray_rows::VertexOrder;
use crate::results::row::Row;
use crate::workload::stream::ray_numbers;

/// Each ray's place in a list of words. Place −1 stands for none.
type CodedWords<'py> = (Bound<'py, PyArray1<i8>>, &'static [&'static str]);

/// The arguments of the class `Judged`.
#[derive(IntoPyObject)]
pub struct JudgedFields<'py> {
    text: String,
    /// The text without its table.
    summary: String,
    diagnosis: String,
    values: Bound<'py, PyAny>,
    verdicts: CodedWords<'py>,
    severities: CodedWords<'py>,
    causes: CodedWords<'py>,
    margin_ulps: Bound<'py, PyArray1<f32>>,
}

#[pyfunction]
pub fn judge<'py>(
    py: Python<'py>,
    scene: &HeldScene,
    rays: RayArgument,
    answers: AnswerArgument,
    keywords: Keywords,
) -> PyResult<JudgedFields<'py>> {
    let flags: AxisFlags<JudgeFlags> = keywords.parse(is_keyword::<JudgeFlags>, &[], &[])?;
    let (rays, answers) = (rays.borrowed()?, answers.borrowed()?);
    let (report, diagnosis, outcomes) = run(py, |caller| {
        let (values, mut scenes) =
            scene.with_rays(&rays, (flags, "judge"), &caller.listener, ignored_kernel)?;
        let (workload, geometry) = (values.workload(), scene.truth.scene());
        let count = ray_numbers(&workload.rays, &caller.listener)?.count as usize;
        let hits = answers
            .named(geometry, values.query)?
            .hits(count, geometry, values.query)?;
        // Weights follow the faces that the tracer had: `Scene.meshes` with instances, and else `Scene.faces`.
        let order = if hits.names_instances {
            VertexOrder::OfFile
        } else {
            VertexOrder::AsTraced
        };
        let may_be_swapped = !hits.names_instances && geometry.mirrored.contains(&true);
        let mut given = GivenHits::new("t", (hits, order), &workload, &mut scenes)?;
        let (tally, outcomes) = given.judge_all(&mut scenes, None)?;
        let check = Check {
            rule: Rule::Faults,
            limit: 0.0,
        };
        let mut report = JudgeReport::new(&given, &tally, &mut scenes, Some(check))?;
        if may_be_swapped && tally.with_cause(Cause::Barycentrics) > 0 {
            report.summary += "\nNote that u and v are judged by `scene.faces`, where a mirrored triangle has its last two vertices \
                swapped. If yours follow the mesh's own order, give `instance` too.";
        }
        Ok((
            report,
            Row::of_scene(geometry).with_tally(&tally).diagnosis,
            outcomes,
        ))
    })?;
    let warning = report
        .warning
        .map_or(String::new(), |warning| format!("\nwarning: {warning}"));
    let summary = format!("In {}: {}", scene.source.label(), report.summary);
    let each = || outcomes.iter();
    Ok(JudgedFields {
        text: format!("{summary}{}{warning}", report.worst_rays),
        summary: summary + &warning,
        diagnosis,
        values: pythonize(py, &report.json)?,
        verdicts: (
            PyArray1::from_iter(py, each().map(|one| one.verdict as i8)),
            Verdict::WORDS,
        ),
        severities: (
            PyArray1::from_iter(py, each().map(|one| one.severity.map_or(-1, |it| it as i8))),
            Severity::WORDS,
        ),
        causes: (
            PyArray1::from_iter(py, each().map(|one| one.cause.map_or(-1, |it| it as i8))),
            Cause::WORDS,
        ),
        margin_ulps: PyArray1::from_iter(py, each().map(|one| one.margin_ulps.unwrap_or(f32::NAN))),
    })
}
