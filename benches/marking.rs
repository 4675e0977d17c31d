//! `cargo bench --bench marking`: how long `mark` takes for a class of a hundred, by the wall clock.
//!
//! The files are the slips of `tests/homework/slips.json` in turn, so most need a diagnosis.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde::Deserialize;

const FILES: usize = 100;
/// For GLSL on two cores.
const TARGET_SECONDS: u32 = 120;

#[derive(Deserialize)]
struct PlantedSlip {
    base: String,
    /// What is right and what takes its place, in turn.
    changes: Vec<String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let slips: Vec<PlantedSlip> =
        serde_json::from_str(include_str!("../tests/homework/slips.json"))?;
    let solutions = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/solutions");
    for base in ["triangle.glsl", "shader.comp", "triangle.js"] {
        let folder = tempfile::tempdir()?;
        let right = std::fs::read_to_string(solutions.join(base))?;
        let mut mark = Command::new(env!("CARGO_BIN_EXE_raygauge"));
        mark.arg("mark").current_dir(&folder);
        let class = slips.iter().filter(|slip| slip.base == base).cycle();
        for (student, slip) in class.take(FILES).enumerate() {
            let changes = slip.changes.chunks(2);
            let text = changes.fold(right.clone(), |text, pair| text.replace(&pair[0], &pair[1]));
            let name = format!("{student}-{base}");
            std::fs::write(folder.path().join(&name), text)?;
            mark.arg(name);
        }
        // Mesa would otherwise keep the compiled shaders from one file to the next.
        mark.env("MESA_SHADER_CACHE_DISABLE", "true");
        let start = Instant::now();
        let output = mark.output()?;
        if !output.status.success() {
            return Err(String::from_utf8(output.stderr)?.into());
        }
        println!("{FILES} of {base}: {:.1} s", start.elapsed().as_secs_f64());
    }
    println!("The target is {TARGET_SECONDS} s for GLSL on two cores.");
    Ok(())
}
