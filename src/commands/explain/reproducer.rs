//! `explain --save`: one ray and its triangles, as files that fail in the same way.

use std::io::Write;
use std::path::Path;

use super::Explanation;
use crate::base::files::{check_not_inputs, write_whole};
use crate::base::words::shell_command;
use crate::base::{Error, Result};
use crate::input::mesh;
use crate::plan::axes::{Axes, Axis};
use crate::plan::axis::Level;
use crate::results::ray_rows::{RAY_COLUMNS, ray_cells};

/// Writes `name` as an OBJ file and a ray file, and gives the command that traces them again.
pub fn save(explanation: &Explanation, name: &Path, axes: &Axes) -> Result<String> {
    let has_own_extension = name
        .extension()
        .is_some_and(|extension| extension == "obj" || extension == "csv");
    let stem = if has_own_extension {
        name.with_extension("")
    } else {
        name.to_owned()
    };
    let paths @ [scene, rays] =
        &["obj", "csv"].map(|extension| stem.with_added_extension(extension));
    check_not_inputs(paths.iter(), &axes.input_files()?)?;
    let triangles = explanation.triangles()?;
    write_whole(rays, |file| {
        writeln!(file, "{RAY_COLUMNS}\n{}", ray_cells(&explanation.ray))
            .map_err(Error::writing(rays))
    })?;
    let indices = (0..triangles.len() as u32).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]);
    mesh::write_obj(scene, triangles.iter().flatten().copied(), indices)?;

    let mut words = vec!["raygauge".to_owned(), "trace".into()];
    words.extend([Axis::Scene.flag(), scene.display().to_string()]);
    words.extend([Axis::Rays.flag(), rays.display().to_string()]);
    // The two files already hold all that the earlier levels decide.
    let values = axes.first();
    for &axis in Axis::ALL {
        if axis.description().level >= Level::Question {
            words.extend([axis.flag(), values.argument(axis)]);
        }
    }
    shell_command(&words)
}
