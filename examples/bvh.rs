//! Puts a tracer built on the `bvh` crate through a study, beside the exhaustive loop on the CPU,
//! to find the triangle count at which a tree starts to pay.
//!
//!     cargo run --release --example bvh [FOLDER]

mod tree;

use std::time::Duration;

use raygauge::{Error, Hit, Message, Ray, Result, Scene, Settings, Study, Timing, Tracer};
use rayon::prelude::*;
use tree::Tree;

#[derive(Default)]
struct TreeTracer(Option<Tree>);

impl Tracer for TreeTracer {
    fn name(&self) -> String {
        "bvh crate".into()
    }

    fn threads(&self) -> Option<usize> {
        Some(rayon::current_num_threads())
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        if scene.triangles().len() != scene.primitive_count() as usize {
            return Err(Error::Unsupported(
                "this tracer has no spheres or planes".into(),
            ));
        }
        self.0 = Some(Tree::new(scene));
        Ok(())
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let tree = self
            .0
            .as_ref()
            .ok_or_else(|| Error::Failed("no tree is built".into()))?;
        let search = |ray| {
            tree.trace(ray, settings.query, |triangle| {
                triangle.intersect(ray, settings.cull)
            })
        };
        Ok(Timing::of(|| {
            hits.par_iter_mut()
                .zip(rays)
                .for_each(|(hit, ray)| *hit = search(ray))
        }))
    }
}

fn study() -> Result<Study> {
    Ok(Study::new("A tree against the exhaustive loop")
        .axis("scene", "soup")?
        .axis("triangles", "4..16k:13")?
        .axis("ray_count", "4k")?
        .axis("epsilon", "0")?
        .axis("device", "cpu")?
        .max_time(Duration::from_millis(300))
        .tracer(TreeTracer::default()))
}

fn main() -> Result<()> {
    let folder = std::env::args()
        .nth(1)
        .unwrap_or("results/local/bvh".into());
    let study = study()?.listener(|message| {
        if !matches!(message, Message::Progress(..)) {
            println!("{message}")
        }
    });
    for finding in study.overwrite(true).run(&folder)?.findings() {
        println!("{finding}");
    }
    println!("Charts: {folder}/charts");
    Ok(())
}

#[test]
fn the_tree_agrees_with_the_truth() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let study = study()?
        .axis("triangles", "300")?
        .axis("query", "closest,shadow")?
        .axis("cull", "none,back")?;
    let results = study.timing(false).run(&folder)?;
    let agreeing = results
        .rows()
        .iter()
        .filter(|row| row.device == "bvh crate")
        .map(|row| row.agree);
    assert_eq!(Vec::from_iter(agreeing), [Some(4096); 4]);
    Ok(())
}
