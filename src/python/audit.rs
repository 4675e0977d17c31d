//! `audit`.

use pyo3::prelude::*;
use pythonize::pythonize;

use super::arrays::RayArgument;
use super::call::run;
use super::keywords::Keywords;
use super::scene::HeldScene;
use crate::cli::audit::AuditFlags;
use crate::plan::axes::Axis;

/// The text of the answer, and its values.
#[pyfunction]
pub fn audit<'py>(
    py: Python<'py>,
    scene: &HeldScene,
    rays: Option<RayArgument>,
    keywords: Keywords,
) -> PyResult<(String, Bound<'py, PyAny>)> {
    let others = [
        "max_loss",
        "max_collapsed",
        "max_never_hittable",
        "max_seams",
    ];
    let takes = |axis| ![Axis::Scene, Axis::Triangles, Axis::Rays].contains(&axis);
    // The parser asks for a mesh, which is given below.
    let mut flags: AuditFlags = keywords.parse(takes, &others, &["mesh"])?;
    let rays = rays.as_ref().map(RayArgument::borrowed).transpose()?;
    let answer = run(py, move |caller| {
        if let Some(rays) = rays {
            let source = rays.source(false)?;
            flags
                .axes
                .hold(Axis::Rays, move |axes| axes.rays = vec![source.clone()]);
        }
        let (mut axes, mut device) =
            flags.get_ready(vec![scene.source.clone()], &caller.listener)?;
        axes.triangles = vec![scene.triangles];
        flags.one(scene.source.clone(), axes, &mut device, &caller.listener)
    })?;
    Ok((answer.to_string(), pythonize(py, &answer)?))
}
