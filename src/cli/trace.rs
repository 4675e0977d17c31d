//! `trace`, and the pass over every ray that `judge` shares with it.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::{AxisFlags, Single};
use super::{is_same_file, say, standard_output};
use crate::numbers::Notation::Typed;
use crate::numbers::{count, counted};
use crate::plan::groups::Group;
use crate::ray::Hit;
use crate::results::ray_rows;
use crate::results::writer::write_whole;
use crate::scene::Scene;
use crate::study::Stage;
use crate::tracer::Tracer;
use crate::verdict::{Exam, Judgement, Tally};
use crate::words::{Cause, Verdict};
use crate::{Error, Result, mesh};

/// Rows are text, so chunks are smaller than a study's.
const CHUNK_RAYS: usize = 1 << 18;

#[derive(Args)]
#[command(after_help = "Examples:
  raygauge trace --rays edges --out rays.csv --save-scene scene.obj
  raygauge trace --scene scene.obj --rays rays.csv --out again.csv")]
pub struct Trace {
    /// Where the rows go [default: standard output]
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Also write the triangles as traced, bit for bit
    #[arg(long, value_name = "FILE.obj")]
    save_scene: Option<PathBuf>,
    #[command(flatten)]
    axes: AxisFlags,
}

impl Trace {
    pub fn run(self) -> Result<()> {
        let axes = self.axes.axes()?;
        let single = Single::of(&axes, "trace")?;
        let mut stage = Stage::default();
        check_not_inputs(
            [&self.out, &self.save_scene].into_iter().flatten(),
            &axes.files(),
        )?;
        if self.out.is_some() && self.out == self.save_scene {
            return Err(Error::Input(
                "--out and --save-scene name the same file".into(),
            ));
        }
        let mut device = single.open_device()?;
        let truth = stage.mount(&single.group.scene, &mut device)?;
        if let Some(path) = &self.save_scene {
            save_scene(truth.scene(), path)?;
        }
        let name = device.name();
        let mut rows = |out: &mut dyn Write, path: &Path| {
            judge_all(&mut stage, &single.group, Some((out, path)), |_, exam| {
                exam.sit(&mut device, &single.method.settings)
            })
        };
        let summary = |tally| format!("On {name}: {}", summary(&tally, truth.scene()));
        match &self.out {
            Some(path) => say(summary(write_whole(path, |file| rows(file, path))?)),
            None => rows(&mut std::io::stdout(), standard_output())
                .map(|tally| eprintln!("{}", summary(tally))),
        }
    }
}

/// Refuses to write over a file that the command reads.
pub fn check_not_inputs<'a>(
    outputs: impl Iterator<Item = &'a PathBuf>,
    inputs: &[PathBuf],
) -> Result<()> {
    for output in outputs {
        if inputs.iter().any(|input| is_same_file(input, output)) {
            return Err(Error::in_file(
                output,
                "this is also an input, and would be lost; choose another name",
            ));
        }
    }
    Ok(())
}

fn save_scene(scene: &Scene, path: &Path) -> Result<()> {
    if scene.first_triangle() > 0 {
        return Err(Error::Input(
            "--save-scene writes an OBJ file, which cannot hold this scene's spheres and planes"
                .into(),
        ));
    }
    if !path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("obj"))
    {
        return Err(Error::in_file(
            path,
            "--save-scene writes OBJ, so the name must end in .obj",
        ));
    }
    mesh::write_obj(
        path,
        scene.positions.iter().copied(),
        scene.triangles.iter().map(|triangle| triangle.indices),
    )
}

/// Tallies what `answer` says for each chunk, given its first ray's number, and writes the rows.
pub fn judge_all(
    stage: &mut Stage,
    group: &Group,
    mut out: Option<(&mut dyn Write, &Path)>,
    mut answer: impl FnMut(u64, &Exam) -> Result<(Vec<Hit>, Vec<Judgement>)>,
) -> Result<Tally> {
    let truth = stage.truth(&group.scene)?;
    let mut stream = stage.rays(group)?;
    let mut tally = Tally::default();
    while let Some((first, rays)) = stream.next_chunk(CHUNK_RAYS)? {
        let exam = Exam::new(&truth, &rays, group.query, group.cull);
        let (hits, judgements) = answer(first, &exam)?;
        tally.add(&exam, &hits, &judgements);
        if let Some((out, path)) = &mut out {
            ray_rows::write(*out, first, &exam, &hits, &judgements)
                .map_err(Error::writing(path))?;
        }
    }
    Ok(tally)
}

pub fn summary(tally: &Tally, scene: &Scene) -> String {
    let verdicts = Verdict::ALL
        .iter()
        .map(|&verdict| format!("{} {verdict}", count(tally.count(verdict))));
    let causes = Cause::ALL
        .iter()
        .filter(|&&cause| cause != Cause::Unnamed && tally.rejected(cause) > 0);
    let causes = String::from_iter(
        causes.map(|&cause| format!("; {} by {cause}", count(tally.rejected(cause)))),
    );
    format!(
        "{}: {}.\nLost: {}{causes}. {}, {} degenerate.",
        counted(tally.rays, "ray"),
        Vec::from_iter(verdicts).join(", "),
        tally
            .loss()
            .map_or("unknown, since no ray truly hits".into(), |loss| loss
                .describe("true hit", Typed)),
        counted(scene.collapsed, "collapsed triangle"),
        count(scene.degenerate),
    )
}
