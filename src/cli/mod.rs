//! The command line. It parses and prints; the rest of the library does the work.

pub mod audit;
mod course;
mod devices;
mod explain;
pub mod flags;
pub mod grade;
pub mod judge;
mod mark;
mod render;
mod saved;
pub mod study;
mod terminal;
pub mod trace;
pub mod unused;
mod witness;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::terminal::tell;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::devices::submissions::job;
use crate::geometry::scene::is_sphere_file;
use crate::input::mesh;
use crate::input::mesh::inspect::Inspection;
use crate::system::invocation::Invocation;
use crate::tracer::kernels;

/// Measures exhaustive ray tracing: how fast it is, which hits it gets wrong, and why
#[derive(Parser)]
#[command(name = "raygauge", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "Examples:
  raygauge run                                   a quick tour, with charts
  raygauge run baseline --scene mesh.obj         the speed that your tree has to beat
  raygauge audit mesh.obj                        which epsilon is safe for this mesh
  raygauge grade --kernel my.glsl                what is wrong with your triangle test
  raygauge mark class/*.js                       marks and feedback for a class
  raygauge sweep --scale 1e-4..1:9 --epsilon 0,1e-7 --no-timing
  raygauge render --scale 1,0.003 --view errors --out errors.png

Exit status: 0 done; 1 failed, or a --check was not met; 2 bad usage or input.";

#[derive(Subcommand)]
enum Command {
    /// Run experiments; with none, a quick tour
    Run(study::RunFlags),
    /// Cross the values of some axes, and measure each combination
    Sweep(study::SweepFlags),
    /// Write one row for each ray, with its hit and its verdict
    #[command(after_help = "Examples:
  raygauge trace --rays edges --out rays.csv --save-scene scene.obj
  raygauge trace --scene scene.obj --rays rays.csv --out again.csv")]
    Trace(trace::TraceFlags),
    /// Write rays without answers, for another tracer
    #[command(after_help = "Example:
  raygauge rays --scene boxes --rays axial --out rays.csv --save-scene scene.obj")]
    Rays(trace::RaysFlags),
    /// Give verdicts for the hits of any other tracer
    Judge(judge::JudgeFlags),
    /// Say what is wrong with a kernel or a tracer, from a fixed battery of checks
    Grade(grade::GradeFlags),
    /// Mark a class's homework on the triangle test, with a page of feedback for each file
    Mark(mark::MarkFlags),
    /// Run one submission, in the process that `mark` starts for it
    #[command(name = job::ANSWER, hide = true)]
    Answer,
    /// Count a mesh's triangles, and find what is wrong with them
    #[command(after_help = "Example:\n  raygauge inspect part.stl --json")]
    Inspect {
        /// An OBJ, STL, PLY, OFF, glTF or GLB file
        mesh: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Find which kernel, epsilons, scales and offsets are safe for a mesh
    Audit(audit::AuditFlags),
    /// Draw a scene through the tracer
    Render(render::RenderFlags),
    /// Follow one ray step by step, beside the truth
    Explain(explain::ExplainFlags),
    /// Show what the shader fetched, beside what the host sent
    Witness(witness::WitnessFlags),
    /// Draw charts and the report from saved results
    Plot(saved::PlotFlags),
    /// Compare two result folders, row by row
    Compare(saved::CompareFlags),
    /// List devices, their limits and how they round
    Devices {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a commented GLSL kernel to start your own from
    #[command(after_help = "Example:\n  raygauge template > my.glsl")]
    Template,
}

fn standard_output() -> &'static Path {
    Path::new("standard output")
}

/// Prints a line of results. Unlike `println!`, it does not panic when the reader has gone.
fn say(text: impl std::fmt::Display) -> Result<()> {
    terminal::without_bar(|| writeln!(std::io::stdout(), "{}", text.to_string().trim_end()))
        .map_err(Error::writing(standard_output()))
}

fn say_json(value: &impl serde::Serialize) -> Result<()> {
    say(serde_json::to_string_pretty(value).map_err(Error::writing(standard_output()))?)
}

/// Runs the `raygauge` command with this process's arguments.
pub fn main() -> ExitCode {
    run(std::env::args_os(), None, None).into()
}

/// Runs the command that these `words` spell, and gives its exit status. A process that is not the command itself gives
/// its `invocation`, and the `launcher` that starts the command anew.
pub fn run(
    words: impl Iterator<Item = OsString>,
    invocation: Option<Invocation>,
    launcher: Option<Vec<OsString>>,
) -> u8 {
    let listener = &terminal::listener();
    let outcome = match Arguments::parse_from(words).command {
        Command::Run(mut command) => {
            command.common.invocation = invocation;
            command.run(listener)
        }
        Command::Sweep(mut command) => {
            command.invocation = invocation;
            command.run(listener)
        }
        Command::Trace(command) => command.run(listener),
        Command::Rays(command) => command.run(listener),
        Command::Judge(command) => command.run(listener),
        Command::Grade(command) => command.run(launcher, listener),
        Command::Mark(command) => command.run(launcher, listener),
        Command::Answer => job::answer(),
        Command::Inspect { mesh, json } => inspect(&mesh, json, listener),
        Command::Audit(command) => command.run(listener),
        Command::Render(command) => command.run(listener),
        Command::Explain(command) => command.run(listener),
        Command::Witness(command) => command.run(listener),
        Command::Plot(command) => command.run(listener),
        Command::Compare(command) => command.run(),
        Command::Devices { json } => devices::run(json, listener),
        Command::Template => say(kernels::TEMPLATE),
    };
    outcome.map_or_else(fail, |()| 0)
}

fn fail(error: Error) -> u8 {
    if !matches!(&error, Error::Write { source, .. } if source.kind() == ErrorKind::BrokenPipe) {
        tell!("error: {error}");
    }
    match error {
        Error::Input(_) | Error::Unsupported(_) => 2,
        _ => 1,
    }
}

fn inspect(path: &Path, json: bool, listener: &Listener) -> Result<()> {
    if is_sphere_file(path) {
        return Err(Error::in_file(
            path,
            "`inspect` is about triangles, and a CSV file has only spheres",
        ));
    }
    let mesh = mesh::load(path)?;
    let inspection = Inspection::of(&mesh);
    mesh.notes.into_iter().for_each(|note| listener.note(note));
    if json {
        say_json(&inspection)
    } else {
        say(inspection)
    }
}
