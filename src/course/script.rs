//! A student's JavaScript as one script with the course's helpers, for any engine.

use std::path::Path;

use lazy_regex::{Captures, regex};

use super::submission::{NoAnswer, Trouble};
use crate::base::declarations::line_ends;
use crate::base::words::has_ending;

const HARNESS: &str = include_str!("../../workbench/src/harness.js");

pub fn is_script(path: &Path) -> bool {
    has_ending(path, &["js", "mjs", "cjs"])
}

/// It defines `raygaugeAnswer`. The student's lines keep their order and their number, after ours.
pub fn with_harness(source: &str) -> String {
    // A file from a course may be a module. Whatever it imports from, it gets the helpers.
    let of_modules = regex!(
        r#"(?m)^[ \t]*(?:import\s+(?:\*\s*as\s)?([^;'"]*?)(?:\bfrom\s*)?['"][^'"\n]*['"]|#!.*|export\s*\{[^}]*\}|export(?:\s+default)?\b)"#
    );
    let as_script = |found: &Captures| {
        let names = found.get(1).map_or("", |names| names.as_str().trim());
        let names = regex!(r"\s+").replace_all(names, " ").replace(" as ", ": ");
        let newlines = line_ends(&found[0]);
        match names.is_empty() {
            true => newlines,
            false => format!("var {names} = require();{newlines}"),
        }
    };
    format!("{HARNESS}{}\n", of_modules.replace_all(source, as_script))
}

/// For an error that an engine gave as a `message`, and a `stack` whose lines end in `:LINE:COLUMN`.
pub fn failure(source: &str, message: &str, stack: &str) -> NoAnswer {
    let ours = HARNESS.lines().count();
    let frames = regex!(r"(?m):(\d+):\d+\)?$").captures_iter(stack);
    let line = frames
        .filter_map(|frame| frame[1].parse::<usize>().ok()?.checked_sub(ours))
        .find(|&line| line > 0);
    // A brace that is not closed is noticed after the last line.
    let line = line.map(|line| line.min(source.lines().count()));
    let (trouble, what) = match message {
        _ if message.contains("SyntaxError") => (Trouble::DoesNotCompile, "It does not compile"),
        _ if message.contains("out of memory") => {
            (Trouble::OutOfMemory, "It takes too much memory")
        }
        _ => (Trouble::Crashes, "It stops with an error"),
    };
    let place = line.map_or(String::new(), |line| format!(" at line {line}"));
    let message = message
        .trim_start_matches("Uncaught ")
        .trim_end_matches('.');
    NoAnswer {
        line,
        ..trouble.because(format!("{what}{place}: {message}."))
    }
}
