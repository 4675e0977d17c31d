//! Runs work on threads of its own, while the calling thread stays with Python.
//!
//! Python hears Ctrl-C only on its main thread, and many libraries are tied to the thread that set them
//! up. So the calling thread waits without the GIL, and runs the user's function and the progress bar.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::base::listener::{Listener, Message};
use crate::base::parallel::lock;
use crate::base::stop::{StopSwitch, stop_point};
use crate::base::{Error, Result};
use crate::system::progress::FIRST_BAR;

/// How often Python may handle a signal.
const POLL: Duration = Duration::from_millis(50);
/// That of a main thread on Linux, where the command runs the same work.
const STACK_BYTES: usize = 8 << 20;
/// Each exception holds on to the arrays of its call.
const MOST_EXCEPTIONS: usize = 100;

/// It is given the display of notes and progress. An error stops the work.
type PythonJob = Box<dyn FnOnce(&Bound<PyAny>) -> PyResult<()> + Send>;

/// The exceptions behind errors, each with the text of its error.
#[derive(Clone, Default)]
pub struct Exceptions(Arc<Mutex<Vec<(String, PyErr)>>>);

impl Exceptions {
    /// Gives `error` back, to travel through the library.
    pub fn keep(&self, exception: PyErr, error: Error) -> Error {
        let text = on_one_line(&error.to_string());
        let mut kept = lock(&self.0);
        if kept.len() < MOST_EXCEPTIONS && kept.iter().all(|(known, _)| *known != text) {
            kept.push((text, exception));
        }
        error
    }

    /// The exception that a `message` quotes.
    pub fn behind(&self, py: Python, message: &str) -> Option<PyErr> {
        let kept = lock(&self.0);
        let message = on_one_line(message);
        let quoted = kept.iter().filter(|(text, _)| message.contains(text));
        Some(quoted.max_by_key(|(text, _)| text.len())?.1.clone_ref(py))
    }
}

/// What is left of an error's text wherever it is quoted, as in a row's `reason`.
fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
        .trim_end_matches(['.', ' '])
        .into()
}

/// The calling thread, as the work sees it.
#[derive(Clone)]
pub struct Caller {
    /// `None` says that the work has ended.
    jobs: Sender<Option<PythonJob>>,
    pub listener: Listener,
    pub exceptions: Exceptions,
}

impl Caller {
    fn new(jobs: Sender<Option<PythonJob>>) -> Self {
        let display = jobs.clone();
        let start = Instant::now();
        let listener = Listener::new(move |message| {
            let text = message.to_string();
            let job: PythonJob = match message {
                Message::Progress(..) if start.elapsed() < FIRST_BAR => return,
                Message::Progress(share, _) => {
                    Box::new(move |display| display.call_method1("show", (share, text)).map(drop))
                }
                _ => Box::new(move |display| display.call_method1("say", (text,)).map(drop)),
            };
            display.send(Some(job)).ok();
        });
        Self {
            jobs,
            listener,
            exceptions: Exceptions::default(),
        }
    }

    /// Has the calling thread run `job`. An exception that comes out of it stops all the work.
    pub fn in_python<T: Send + 'static>(
        &self,
        job: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let (answer, answered) = channel();
        let job: PythonJob = Box::new(move |display| {
            answer.send(job(display.py())?).ok();
            Ok(())
        });
        self.jobs.send(Some(job)).ok();
        answered.recv().map_err(|_| {
            StopSwitch::of_this_thread().press();
            stop_point();
            Error::Failed("the call was stopped".into())
        })
    }
}

/// Does the `work`, and gives its result or the exception that ended it.
///
/// Each call has its own threads. A shared pool would hang in a forked process, and could be busy with the
/// call from which a user's function makes this one.
pub fn run<T: Send>(py: Python, work: impl FnOnce(&Caller) -> Result<T> + Send) -> PyResult<T> {
    let display = py.import("raygauge._progress")?.call_method0("Display")?;
    let switch = StopSwitch::default();
    let obeyed = switch.clone();
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .start_handler(move |_| obeyed.obey())
        .build();
    let pool = pool.map_err(|cause| Error::Failed(format!("cannot start threads: {cause}")))?;
    let (sender, jobs) = channel();
    let jobs = Mutex::new(jobs);
    let caller = Caller::new(sender);

    let mut outcome = None;
    let mut stop = None;
    pool.in_place_scope(|scope| {
        scope.spawn(|_| {
            outcome = catch_unwind(AssertUnwindSafe(|| work(&caller))).ok();
            caller.jobs.send(None).ok();
        });
        loop {
            let job = match py.detach(|| lock(&jobs).recv_timeout(POLL)) {
                Ok(None) => return,
                Ok(Some(job)) => Some(job).filter(|_| stop.is_none()),
                Err(_) => None,
            };
            if let Err(exception) = py
                .check_signals()
                .and_then(|()| job.map_or(Ok(()), |job| job(&display)))
            {
                switch.press();
                stop.get_or_insert(exception);
            }
        }
    });
    display.call_method0("close")?;
    stop.map_or(Ok(()), Err)?;
    let outcome = outcome.ok_or_else(|| {
        Error::Failed("raygauge has a bug, which standard error describes".into())
    })?;
    outcome.map_err(|error| {
        caller
            .exceptions
            .behind(py, &error.to_string())
            .unwrap_or_else(|| error.into())
    })
}
