//! `trace`: a row for each ray. `judge` writes the same rows for another tracer's hits.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted};
use crate::base::words::{Cause, Verdict};
use crate::base::{Error, Result};
use crate::geometry::scene::Scene;
use crate::input::mesh;
use crate::judge::tally::Tally;
use crate::judge::truth::Truth;
use crate::judge::verdict::RayChunk;
use crate::plan::axes::Configuration;
use crate::results::ray_rows;
use crate::tracer::device::{Device, open_device};
use crate::tracer::interface::Tracer;
use crate::workload::chunks::NumberedChunk;
use crate::workload::pass::JudgedChunk;
use crate::workload::scene_cache::SceneCache;
use crate::workload::spec::Workload;

/// Rows are text, so chunks are smaller than a study's.
const CHUNK_RAYS: usize = 1 << 18;

/// Where ray rows are written, and what messages call that place.
pub type RowOutput<'a> = (&'a mut dyn Write, &'a Path);

/// A device that holds the scene.
pub struct ReadyTrace<'a> {
    values: &'a Configuration,
    device: Device,
    scenes: SceneCache,
    truth: Arc<Truth>,
}

impl<'a> ReadyTrace<'a> {
    pub fn new(values: &'a Configuration) -> Result<Self> {
        let mut device = open_device(&values.device)?;
        let mut scenes = SceneCache::default();
        let truth = scenes.prepare(&values.workload().scene, &mut device)?;
        Ok(Self {
            values,
            device,
            scenes,
            truth,
        })
    }

    pub fn save_scene(&self, path: &Path) -> Result<()> {
        let scene = self.truth.scene();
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

    /// Writes each ray's row, and gives a summary of them.
    pub fn run(mut self, out: RowOutput) -> Result<String> {
        let workload = self.values.workload();
        let settings = self.values.settings();
        let tally = judge_every_ray(&mut self.scenes, &workload, Some(out), |_, chunk| {
            JudgedChunk::trace(chunk, &mut self.device, &settings)
        })?;
        let summary = summary(&tally, self.truth.scene());
        Ok(format!("On {}: {summary}", self.device.name()))
    }
}

/// Tallies what `judge` makes of each chunk, given its first ray's number, and writes the rows.
pub fn judge_every_ray(
    scenes: &mut SceneCache,
    workload: &Workload,
    mut out: Option<RowOutput>,
    mut judge: impl for<'a> FnMut(u64, &'a RayChunk<'a>) -> Result<JudgedChunk<'a>>,
) -> Result<Tally> {
    let mut chunks = scenes.chunks(workload, CHUNK_RAYS)?;
    let mut tally = Tally::default();
    while let Some(NumberedChunk { first, chunk, .. }) = chunks.next_chunk()? {
        let judged = judge(first, &chunk)?;
        judged.add_to(&mut tally);
        if let Some((out, path)) = &mut out {
            ray_rows::write(*out, first, &judged).map_err(Error::writing(path))?;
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
