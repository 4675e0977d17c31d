//! The extension module `raygauge._core`. It converts arguments and results; the package in `python/` is its face.

mod arrays;
mod audit;
mod call;
mod function;
mod grade;
mod judge;
mod keywords;
mod rays;
mod scene;
mod study;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::base::Error;
use crate::base::words::Vocabulary;
use crate::cli;
use crate::plan::axes::Axis;
use crate::system::invocation::Invocation;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Input(text) | Error::Unsupported(text) => PyValueError::new_err(text),
            Error::Failed(text) => PyRuntimeError::new_err(text),
            Error::Write { .. } => PyOSError::new_err(error.to_string()),
        }
    }
}

/// The file of this module. The process's own program is Python, whose build says nothing of ours.
fn own_file(py: Python) -> PyResult<PathBuf> {
    py.import("raygauge._core")?.getattr("__file__")?.extract()
}

/// Runs the command, and gives its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> PyResult<u8> {
    let words = || {
        ["raygauge".into()]
            .into_iter()
            .chain(arguments.iter().cloned())
    };
    let invocation = Invocation::of_words(own_file(py)?, words())?;
    let python: OsString = py.import("sys")?.getattr("executable")?.extract()?;
    let launcher = vec![python, "-m".into(), "raygauge".into()];
    Ok(py.detach(|| cli::run(words(), Some(invocation), Some(launcher))))
}

#[pymodule]
fn _core(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("AXES", Axis::WORDS)?;
    module.add_class::<scene::HeldScene>()?;
    module.add_class::<study::HeldResults>()?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(rays::rays, module)?)?;
    module.add_function(wrap_pyfunction!(rays::truth, module)?)?;
    module.add_function(wrap_pyfunction!(rays::trace, module)?)?;
    module.add_function(wrap_pyfunction!(judge::judge, module)?)?;
    module.add_function(wrap_pyfunction!(grade::grade, module)?)?;
    module.add_function(wrap_pyfunction!(audit::audit, module)?)?;
    module.add_function(wrap_pyfunction!(study::sweep, module)?)
}
