//! The `raygauge` command, used as people use it.

mod acne;
mod acne_answers;
mod advice;
mod audit;
mod boxes;
mod cases;
mod checks;
mod crossings;
mod driver;
mod exact;
#[cfg(unix)]
mod folders;
mod grade;
mod homework;
mod inside_view;
mod instances;
mod kernel_files;
mod lecture;
#[path = "../../src/base/left_out.rs"]
mod left_out;
mod manual;
mod matrix;
mod outside_files;
mod own_files;
mod planted;
#[cfg(unix)]
mod processes;
#[cfg(unix)]
mod programs;
mod saved;
mod severity;
mod sizing;
mod spheres;
mod studies;
mod submissions;
mod traces;
#[cfg(unix)]
mod trees;
mod verdicts;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use left_out::leave_out;

type Record = HashMap<String, String>;

/// An empty folder to work in.
struct Desk(tempfile::TempDir);

struct Outcome {
    status: Option<i32>,
    out: String,
    err: String,
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The Vulkan device under test: the one that `RAYGAUGE_DEVICE` names, or lavapipe.
fn test_device() -> String {
    std::env::var("RAYGAUGE_DEVICE").unwrap_or("lavapipe".into())
}

/// A real mesh, if the folder of them is known. They may not be redistributed.
fn real_mesh(name: &str) -> Option<PathBuf> {
    let mesh = std::env::var_os("RAYGAUGE_MESHES").map(|folder| Path::new(&folder).join(name));
    if mesh.is_none() {
        leave_out(
            "meshes",
            &format!("{name}; RAYGAUGE_MESHES names its folder"),
        );
    }
    mesh
}

#[cfg(test)]
fn table(path: &Path) -> Vec<Record> {
    csv::Reader::from_path(path)
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

#[cfg(test)]
fn number(record: &Record, column: &str) -> f64 {
    record[column].parse().unwrap()
}

#[cfg(test)]
impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Copies a file here, so that command lines need no paths with spaces.
    fn bring(&self, file: &Path, name: &str) {
        std::fs::write(self.path(name), std::fs::read(file).unwrap()).unwrap();
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn table(&self, name: &str) -> Vec<Record> {
        table(&self.path(name))
    }

    /// Words are quoted as in a shell, and `VULKAN` stands for the device under test.
    fn command(&self, line: &str) -> Command {
        let device = test_device();
        let words = shlex::split(line).unwrap().into_iter();
        let words = words.map(|word| {
            if word == "VULKAN" {
                device.clone()
            } else {
                word
            }
        });
        let mut command = Command::new(env!("CARGO_BIN_EXE_raygauge"));
        command
            .args(words)
            .current_dir(&self.0)
            .env("RAYGAUGE_VALIDATE", "1");
        command
    }

    fn without_vulkan(&self, line: &str) -> Outcome {
        let nothing = self.path("no-driver.json");
        Outcome::of(
            self.command(line)
                .env("VK_DRIVER_FILES", &nothing)
                .env("VK_ICD_FILENAMES", &nothing),
        )
    }

    /// Writes the template as `my.glsl`, with some of its text replaced.
    fn plant(&self, changes: &[(&str, &str)]) {
        let mut kernel = self.run("template");
        for (right, wrong) in changes {
            assert_says(&kernel, right);
            kernel = kernel.replace(right, wrong);
        }
        self.write("my.glsl", &kernel);
    }

    #[track_caller]
    fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(line)).unwrap()
    }

    /// What the command prints. It must succeed.
    #[track_caller]
    fn run(&self, line: &str) -> String {
        self.exits(0, line).out
    }

    #[track_caller]
    fn exits(&self, status: i32, line: &str) -> Outcome {
        let outcome = Outcome::of(&mut self.command(line));
        assert_eq!(
            outcome.status,
            Some(status),
            "raygauge {line}\n{}{}",
            outcome.out,
            outcome.err
        );
        outcome
    }

    #[track_caller]
    fn refuses(&self, line: &str, cause: &str) {
        assert_says(&self.exits(2, line).err, cause);
    }
}

#[cfg(test)]
impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(
            !err.contains("Vulkan validation") && !err.contains("panicked"),
            "{err}"
        );
        // Whether there are lines of progress depends on the machine's speed.
        let lines = err
            .split_inclusive('\n')
            .filter(|line| !(line.contains(", about ") && line.ends_with(" left\n")));
        Self {
            status: output.status.code(),
            out,
            err: lines.collect(),
        }
    }
}

/// Each check of a grade that did not pass, with its likely bug or else its status.
#[cfg(test)]
fn not_passed(grade: &serde_json::Value) -> Vec<(&str, &str)> {
    let checks = grade["checks"].as_array().unwrap().iter();
    Vec::from_iter(
        checks
            .filter(|check| check["passed"] == false)
            .map(|check| {
                let why = check["bug"].as_str().or(check["status"].as_str());
                (check["name"].as_str().unwrap(), why.unwrap())
            }),
    )
}

#[track_caller]
fn assert_says(text: &str, expected: &str) {
    assert!(
        text.contains(expected),
        "expected \"{expected}\" in:\n{text}"
    );
}
