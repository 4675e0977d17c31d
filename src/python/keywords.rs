//! Keyword arguments. Each is the command's flag of the same name, so the command's parser reads it.

use std::error::Error as _;

use clap::error::ContextKind;
use clap::{Arg, Args, Command};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::base::error::unknown_word;
use crate::plan::axes::Axis;

/// Each with its values as text. A switch has none.
#[derive(FromPyObject)]
pub struct Keywords(Vec<(String, Vec<String>)>);

impl Keywords {
    pub fn has(&self, keyword: &str) -> bool {
        self.0.iter().any(|(given, _)| given == keyword)
    }

    /// For a function that takes some axes, and these `others`. The `operands` go before them.
    pub fn parse<Flags: Args>(
        &self,
        takes: fn(Axis) -> bool,
        others: &[&str],
        operands: &[&str],
    ) -> PyResult<Flags> {
        let axes = Axis::ALL.iter().filter(|&&axis| takes(axis));
        let known = Vec::from_iter(axes.map(|axis| axis.word()).chain(others.iter().copied()));
        let command = Flags::augment_args(Command::new("raygauge").no_binary_name(true));
        let mut words = Vec::from_iter(operands.iter().map(|&word| word.to_owned()));
        for (keyword, values) in &self.0 {
            if !known.contains(&keyword.as_str()) {
                return Err(PyTypeError::new_err(unknown_word(
                    "keyword", keyword, &known,
                )));
            }
            let long = keyword.replace('_', "-");
            let needs_value =
                |flag: &Arg| flag.get_long() == Some(&long) && flag.get_action().takes_values();
            if values.is_empty() && command.get_arguments().any(needs_value) {
                return Err(PyValueError::new_err(format!(
                    "{keyword}: it needs a value, as after --{long}, and not True"
                )));
            }
            let flag = format!("--{long}");
            words.extend(values.iter().map(|value| format!("{flag}={value}")));
            words.extend(values.is_empty().then_some(flag));
        }
        let matches = command.try_get_matches_from(words);
        matches
            .and_then(|matches| Flags::from_arg_matches(&matches))
            .map_err(refusal)
    }
}

/// Without the advice on usage, which is for a shell.
fn refusal(error: clap::Error) -> PyErr {
    let flag = error
        .get(ContextKind::InvalidArg)
        .map(ToString::to_string)
        .unwrap_or_default();
    let flag = flag.split(' ').next().unwrap_or_default();
    let cause = error
        .source()
        .map_or_else(|| error.kind().to_string(), ToString::to_string);
    PyValueError::new_err(format!("{flag}: {cause}"))
}
