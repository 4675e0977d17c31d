//! What the Python package adds to the library's time for judging, and how long it takes to grade Embree.
//!
//! `RAYGAUGE_PYTHON` names a Python that has a release build of the package, and `embreex`. The real
//! meshes take part if `RAYGAUGE_MESHES` names their folder.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use raygauge::{Cull, Hit, Scene, Settings, Truth};

const RAYS: usize = 1 << 20;
const TRIANGLES: u64 = 20_480;
/// The two sides take turns, so that a change in the machine's speed falls on both.
const TURNS: usize = 7;
const MOST_ADDED: f64 = 0.1;
const MOST_GRADE_SECONDS: f64 = 5.0;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The seconds that `timed.py` prints.
fn in_python(arguments: &[&str]) -> Outcome<f64> {
    let python = std::env::var("RAYGAUGE_PYTHON")
        .map_err(|_| "RAYGAUGE_PYTHON must name a Python that has raygauge")?;
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let output = Command::new(python)
        .arg(root.join("benches/python/timed.py"))
        .args(arguments)
        .env("PYTHONPATH", root.join("examples/adapters"))
        .output()?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?.trim().parse()?),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

/// Both sides judge the true hits, of which every `lose_every`th is turned into a miss, or none for 0.
fn judge(source: &str, lose_every: usize) -> Outcome<()> {
    let scene = Scene::load(source, TRIANGLES)?;
    let rays = raygauge::rays(&scene, "random", RAYS, 0)?;
    let truth = Truth::new(&scene);
    let mut hits = truth.hits(&rays, Cull::None)?;
    if lose_every > 0 {
        hits.iter_mut()
            .step_by(lose_every)
            .for_each(|hit| *hit = Hit::MISS);
    }
    let mut turns = Vec::new();
    for _ in 0..TURNS {
        let start = Instant::now();
        truth.judgements(&rays, &hits, &Settings::default())?;
        let verdicts = start.elapsed().as_secs_f64();
        truth.diagnosis(&rays, &hits, &Settings::default())?;
        let both = start.elapsed().as_secs_f64();
        let numbers = [TRIANGLES as usize, RAYS, lose_every].map(|number| number.to_string());
        let python = in_python(&["judge", source, &numbers[0], &numbers[1], &numbers[2]])?;
        turns.push([verdicts, both, python]);
    }
    let times = [0, 1, 2].map(|side| 1e3 * median(turns.iter().map(|turn| turn[side]).collect()));
    let name = Path::new(source).file_name().unwrap_or_default().display();
    let answers = if lose_every == 0 {
        "all right"
    } else {
        "some lost"
    };
    println!("judge, {name}, {answers}: Python {:.0} ms", times[2]);
    // Python's `judge` gives what these two calls do, and also the totals and the worst rays.
    for (side, calls) in ["judgements alone", "judgements and diagnosis"]
        .into_iter()
        .enumerate()
    {
        let added = median(
            turns
                .iter()
                .map(|turn| turn[2] / turn[side] - 1.0)
                .collect(),
        );
        println!(
            "  against {calls}, {:.0} ms: {:+.0}%, {}",
            times[side],
            100.0 * added,
            verdict(added <= MOST_ADDED)
        );
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let mut sources = vec!["icosphere".to_owned()];
    if let Ok(folder) = std::env::var("RAYGAUGE_MESHES") {
        sources.extend(["bun_zipper.ply", "spot.obj"].map(|name| format!("{folder}/{name}")));
    }
    for source in &sources {
        judge(source, 0)?;
        judge(source, 1000)?;
    }
    let seconds = median(
        (0..3)
            .map(|_| in_python(&["grade"]))
            .collect::<Outcome<_>>()?,
    );
    println!(
        "grade, Embree: {seconds:.1} s, {}",
        verdict(seconds < MOST_GRADE_SECONDS)
    );
    Ok(())
}
