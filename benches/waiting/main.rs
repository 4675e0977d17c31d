//! `cargo bench --bench waiting`: how long the truth takes beside Embree, and whole commands by the wall clock.
//!
//! `RAYGAUGE_MESHES` names the folder of the meshes, and `RAYGAUGE_PYTHON` a Python that has
//! `embreex`. An argument picks the lines whose names hold it.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use raygauge::{Cull, Device, Scene, Truth};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RAYS: usize = 512 << 10;
/// The truth and Embree take turns this often, so that a busy moment falls on both.
const TURNS: usize = 7;
const BESIDE_EMBREE: [(&str, &str); 3] = [
    ("bun_zipper.ply", "random"),
    ("soup", "random"),
    ("spot.obj", "edges"),
];
/// These would take hours without a GPU.
const SWEEPS: [&str; 3] = [
    "sweep --scene bun_zipper.ply --ray-count 100M --loop matrix",
    "sweep --scene spot.obj --rays edges --ray-count 100M --kernel watertight",
    "sweep --scene bun_zipper.ply --scale 1e-6..1e6:25 --epsilon 1e-12..1:13 --ray-count 1M",
];
const AUDIT: &str = "audit bun_zipper.ply";

fn main() -> Result<()> {
    let meshes = std::env::var("RAYGAUGE_MESHES").map_err(|_| "set RAYGAUGE_MESHES")?;
    std::env::set_current_dir(meshes)?;
    let filter = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let line = |name: &str, measure: &dyn Fn(&Path) -> Result<String>| -> Result<()> {
        if filter.as_ref().is_none_or(|filter| name.contains(filter)) {
            println!("{name}: {}", measure(tempfile::tempdir()?.path())?);
        }
        Ok(())
    };
    for (scene, rays) in BESIDE_EMBREE {
        line(&format!("truth, {scene}, {rays}"), &|folder| {
            beside_embree(scene, rays, folder)
        })?;
    }
    for sweep in SWEEPS {
        line(sweep, &|folder| match Device::open("auto")?.is_gpu() {
            true => wall_time(raygauge(sweep).args(["--no-timing", "--out"]).arg(folder)),
            false => Ok("left out, since there is no GPU".into()),
        })?;
    }
    line(AUDIT, &|_| wall_time(&mut raygauge(AUDIT)))
}

fn raygauge(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_raygauge"));
    command.args(words.split(' '));
    command
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(String::from_utf8(output.stderr)?.into()),
    }
}

fn wall_time(command: &mut Command) -> Result<String> {
    let start = Instant::now();
    output_of(command)?;
    Ok(format!("{:.1} s", start.elapsed().as_secs_f64()))
}

fn beside_embree(scene: &str, set: &str, folder: &Path) -> Result<String> {
    let Ok(python) = std::env::var("RAYGAUGE_PYTHON") else {
        return Ok("left out, since RAYGAUGE_PYTHON is not set".into());
    };
    let scene = Scene::load(scene, 64 << 10)?;
    let rays = raygauge::rays(&scene, set, RAYS, 0)?;
    let corners = Vec::from_iter(scene.triangles().map(|(_, corners)| corners));
    let lines = Vec::from_iter(rays.iter().map(|ray| [ray.origin(), ray.direction()]));
    let files = ["triangles", "rays"].map(|name| folder.join(name));
    std::fs::write(&files[0], bytemuck::cast_slice(&corners))?;
    std::fs::write(&files[1], bytemuck::cast_slice(&lines))?;
    let mut embree = Command::new(python);
    embree.args(["-c", include_str!("embree.py")]).args(files);

    let truth = Truth::new(&scene);
    let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let mut turns = Vec::new();
    for _ in 0..TURNS {
        let start = Instant::now();
        let hits = one_core.install(|| truth.hits(&rays, Cull::None))?;
        let ours = start.elapsed().as_secs_f64();
        let answer = output_of(&mut embree)?;
        let (seconds, found) = answer.trim().split_once(' ').ok_or("Embree gave no time")?;
        let true_hits = hits.iter().filter(|hit| hit.found()).count();
        if true_hits.abs_diff(found.parse()?) > RAYS / 1000 {
            return Err(format!("Embree found {found} hits, and the truth {true_hits}").into());
        }
        turns.push([ours / seconds.parse::<f64>()?, ours, seconds.parse()?]);
    }
    turns.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let [ratio, ours, embree] = turns[TURNS / 2];
    Ok(format!(
        "{:.0} ms against Embree's {:.0} ms, or {ratio:.2} times (from {:.2} to {:.2})",
        ours * 1e3,
        embree * 1e3,
        turns[0][0],
        turns[TURNS - 1][0]
    ))
}
