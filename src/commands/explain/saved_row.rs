//! `explain --from`: the axes of a saved row, so that it can be traced again.

use std::path::Path;

use crate::base::source::InputFile;
use crate::base::words::{file_label, is_path};
use crate::base::{Error, Result};
use crate::plan::axes::Axes;
use crate::results::column::Column;
use crate::results::columns::{
    BOX_TEST, COLUMNS, DEVICE, KERNEL, RAYS, SCENE, SPHERE_TEST, TRACER,
};
use crate::results::records::WorstRay;
use crate::results::saved::{Results, WORST_RAYS};
use crate::system::device_record::ProgramRecord;
use crate::system::files::hash_file;
use crate::tracer::cpu_tree::CPU_TREE;

#[derive(Default)]
pub struct SavedRow {
    pub axes: Axes,
    pub worst_ray: Option<u64>,
    /// For the row of an outside program.
    pub program: Option<ProgramRecord>,
}

impl SavedRow {
    /// The row of a user's tracer can be traced again only if the command line gives a tracer.
    pub fn read(folder: &Path, number: usize, is_tracer_given: bool) -> Result<Self> {
        let refuse = |cause: String| Error::in_file(folder, cause);
        let results = Results::open(folder)?;
        let row = results.rows.iter().find(|row| row.row == number);
        let row = row.ok_or_else(|| {
            refuse(format!(
                "there is no row {number} among its {}",
                results.rows.len()
            ))
        })?;
        let mut devices = results.manifest.devices.iter();
        let device = devices.find(|device| device.name == row.device);
        let program = device.and_then(|device| device.program.clone());
        // Our tree on the CPU is saved as a user's tracer is, with its name for its device.
        let is_built_in = !row.is_users() || (row.tracer == CPU_TREE && program.is_none());
        if !is_built_in && !is_tracer_given {
            return Err(refuse(format!(
                "row {number} is from the tracer `{0}`, which this program does not have. Nothing in \
                 a result folder is run, so add --tracer '{0}=PROGRAM ARGUMENTS'",
                row.tracer
            )));
        }
        // A row without an epsilon was traced with no threshold.
        let mut axes = Axes {
            epsilon: vec![0.0],
            ..Axes::default()
        };
        let is_known = |column: &&Column| match **column {
            column if column == TRACER => is_built_in,
            column => column != DEVICE || !row.is_users(),
        };
        // A folder may come from anyone, so only a file whose hash it has recorded is used.
        let recorded = |name: &str, is_it: &dyn Fn(&Path) -> bool| {
            let mut inputs = results.manifest.inputs.iter();
            let input = inputs.find(|input| is_it(input.path.as_ref()));
            let input =
                input.ok_or_else(|| refuse(format!("its manifest does not list `{name}`")))?;
            check_unchanged(input).map(|()| input.path.clone())
        };
        for column in COLUMNS.iter().filter(is_known) {
            if let Some((axis, cell)) = column.axis.zip(column.exact_text(row)) {
                // Rows name a file without its folder, which the manifest knows.
                let mut inputs = results.manifest.inputs.iter();
                let is_file =
                    is_path(&cell) || inputs.any(|input| file_label(input.path.as_ref()) == cell);
                let value = match is_file
                    && [SCENE, RAYS, KERNEL, BOX_TEST, SPHERE_TEST].contains(column)
                {
                    true => recorded(&cell, &|path| file_label(path) == cell)?,
                    false => cell,
                };
                axes.set(axis, &[&value], "".as_ref())
                    .map_err(|cause| refuse(format!("row {number}: {cause}")))?;
            }
        }
        let named = axes.files();
        for file in axes
            .input_files()?
            .iter()
            .filter(|file| !named.contains(file))
        {
            recorded(&file.display().to_string(), &|path| path == file)?;
        }
        let worst_rays = results.table::<WorstRay>(WORST_RAYS)?;
        let worst = worst_rays.iter().find(|worst| worst.row == number);
        Ok(Self {
            axes,
            worst_ray: worst.map(|worst| worst.ray),
            program,
        })
    }
}

fn check_unchanged(InputFile { path, sha256 }: &InputFile) -> Result<()> {
    let path = Path::new(path);
    let cause = if !path.is_file() {
        "these results were measured with it, but it is gone, or was a pipe or an array"
    } else if hash_file(path)? != *sha256 {
        "it has changed since these results were measured"
    } else {
        return Ok(());
    };
    Err(Error::in_file(path, cause))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::study::Study;

    #[test]
    fn a_saved_row_gives_back_every_value_that_it_was_measured_with() {
        let given = [
            ("scene", "soup"),
            ("triangles", "7"),
            ("rays", "bounce"),
            ("spawn", "normal"),
            ("bias", "0.25"),
            ("ray_count", "9"),
            // f64 cannot hold this.
            ("seed", "18446744073709551615"),
            ("scale", "0.30000000000000004"),
            ("offset", "-1e-9"),
            ("direction_length", "3"),
            ("query", "shadow"),
            ("cull", "back"),
            ("epsilon", "2e-5"),
            ("kernel", "relative"),
            ("loop", "screened"),
            ("arithmetic", "strict"),
            ("device", "cpu"),
        ];
        let mut study = Study::new("Nothing as usual").timing(false);
        for (axis, value) in given {
            study = study.axis(axis, value).unwrap();
        }
        let axes = study.experiment.sweeps[0].axes.clone();
        let folder = tempfile::tempdir().unwrap();
        study.run(&folder).unwrap();
        assert_eq!(SavedRow::read(folder.path(), 0, false).unwrap().axes, axes);
    }
}
