//! A Python function as a tracer. `_tracers.py` knows its forms, and calls it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec3;
use pyo3::exceptions::{PyException, PyNotImplementedError, PyValueError};
use pyo3::prelude::*;

use super::arrays::{AnswerArgument, new_table};
use super::call::Caller;
use super::scene::mesh_arrays;
use crate::base::error::invalid;
use crate::base::source::Shared;
use crate::base::{Error, Result};
use crate::devices::named::NamedTracer;
use crate::devices::open::OpenTracer;
use crate::devices::outside::{ReportedTimes, check_name};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::{InstancedMeshes, Scene};
use crate::tracer::interface::{Settings, Timing, Tracer, not_prepared};

/// Over a year. Sums of longer times could overflow.
const MOST_MS: f64 = 1e11;

/// A value of `--tracer`, or a function.
#[derive(FromPyObject)]
pub enum TracerArgument {
    Typed(String),
    Function(PythonFunction),
}

/// The attributes of a `FunctionTracer`.
#[derive(FromPyObject)]
pub struct PythonFunction {
    name: String,
    takes_triangles: bool,
    takes_spheres: bool,
    takes_instances: bool,
    builds_apart: bool,
    prepare: Py<PyAny>,
    trace: Py<PyAny>,
}

impl TracerArgument {
    pub fn named(self, caller: &Caller) -> Result<Vec<NamedTracer>> {
        let function = match self {
            Self::Typed(text) => return NamedTracer::typed(&text),
            Self::Function(function) => Arc::new(function),
        };
        let (name, caller) = (function.name.clone(), caller.clone());
        check_name(&name).map_err(|_| {
            invalid!("`{name}` cannot be a tracer's name; use letters, digits, - and _, and no name of a built-in tracer")
        })?;
        let open = move || -> Box<dyn OpenTracer> {
            Box::new(PythonTracer {
                function: function.clone(),
                caller: caller.clone(),
                prepared: None,
                stated: StatedRun::default(),
            })
        };
        Ok(vec![NamedTracer::Function(name, Shared(Arc::new(open)))])
    }
}

/// What a function says of its own run. These are attributes of a `Returned`.
#[derive(Default, FromPyObject)]
struct StatedRun {
    device: Option<String>,
    threads: Option<usize>,
    trace_ms: Option<f64>,
}

struct PythonTracer {
    function: Arc<PythonFunction>,
    caller: Caller,
    /// The scene, and its meshes as the function got them.
    prepared: Option<(Scene, InstancedMeshes)>,
    stated: StatedRun,
}

impl PythonTracer {
    /// Runs `job` on the calling thread, and keeps its exception for the user.
    fn call<T: Send + 'static>(
        &self,
        job: impl FnOnce(Python, &PythonFunction) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let (function, exceptions) = (self.function.clone(), self.caller.exceptions.clone());
        self.caller.in_python(move |py| match job(py, &function) {
            Err(exception) if exception.is_instance_of::<PyException>(py) => {
                let name = &function.name;
                let error = match exception.is_instance_of::<PyNotImplementedError>(py) {
                    true => Error::Unsupported(format!(
                        "the function `{name}` does not support this: {}",
                        exception.value(py)
                    )),
                    false => Error::Failed(format!("the function `{name}` raised {exception}")),
                };
                Ok(Err(exceptions.keep(exception, error)))
            }
            // What is no `Exception`, as Ctrl-C is not, ends more than this trace.
            outcome => outcome.map(Ok),
        })?
    }

    fn build(&mut self, scene: &Scene, is_timed: bool) -> Result<Duration> {
        self.prepared = None;
        self.check_shapes(scene)?;
        let scene = scene.for_tracer(self.takes_instances())?;
        let prepared = (scene.clone(), scene.instanced());
        let meshes = prepared.1.clone();
        let (centre, radius) = scene.bounding_sphere();
        let probe = Ray::rounding(centre + 2.0 * radius * DVec3::Z, DVec3::NEG_Z);
        let seconds: f64 = self.call(move |py, function| {
            let (vertices, faces, instances) = mesh_arrays(py, &meshes)?;
            let spheres = new_table(py, scene.spheres().collect())?;
            let probe = is_timed
                .then(|| new_table(py, vec![probe.in_file_order()]))
                .transpose()?;
            function
                .prepare
                .call1(py, ((vertices, faces, instances, spheres), probe))?
                .extract(py)
        })?;
        self.prepared = Some(prepared);
        Ok(Duration::from_secs_f64(seconds))
    }

    /// A function that is not given a shape would seem to lose every hit on it.
    fn check_shapes(&self, scene: &Scene) -> Result<()> {
        let lack = if scene.first_triangle() > scene.sphere_count() {
            "takes no planes"
        } else if scene.sphere_count() > 0 && !self.takes_spheres() {
            "has no parameter `spheres`, so it takes only triangles"
        } else if !scene.triangles.is_empty() && !self.takes_triangles() {
            "takes only spheres; try the scene `spheres`"
        } else {
            return Ok(());
        };
        Err(Error::Unsupported(format!(
            "the function `{}` {lack}",
            self.function.name
        )))
    }
}

impl Tracer for PythonTracer {
    fn name(&self) -> String {
        self.function.name.clone()
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.build(scene, false).map(drop)
    }

    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        let (scene, meshes) = self.prepared.as_ref().ok_or_else(not_prepared)?;
        if rays.is_empty() {
            return Ok(Timing::on_host(Duration::ZERO));
        }
        let start = Instant::now();
        let rows = Vec::from_iter(rays.iter().map(Ray::in_file_order));
        let upload = start.elapsed();
        let Settings { query, cull, .. } = *settings;
        let (answers, seconds, stated) = self.call(move |py, function| {
            let returned = function
                .trace
                .call1(py, (new_table(py, rows)?, query.word(), cull.word()))?;
            let (answers, seconds, stated): (AnswerArgument, f64, StatedRun) =
                returned.extract(py)?;
            Ok((answers.borrowed()?.into_owned(), seconds, stated))
        })?;
        let refuse = |cause: Error| {
            let text = format!(
                "the function `{}` gave no usable answer: {cause}",
                self.function.name
            );
            self.caller
                .exceptions
                .keep(PyValueError::new_err(text.clone()), Error::Failed(text))
        };
        let read = || {
            answers
                .named(scene, query)?
                .hits(rays.len(), scene, query)?
                .in_scene(meshes, rays)
        };
        hits.copy_from_slice(&read().map_err(refuse)?);
        self.stated = stated;
        match self.stated.trace_ms {
            Some(ms) if ms > 0.0 && ms < MOST_MS => {
                return Ok(Timing::on_host(Duration::from_secs_f64(ms / 1e3)));
            }
            Some(ms) => {
                return Err(refuse(invalid!(
                    "its trace_ms is {ms:?}, which is no time that a trace can take"
                )));
            }
            None => {}
        }
        let time = Duration::from_secs_f64(seconds);
        Ok(Timing {
            upload: Some(upload),
            readback: Some(start.elapsed().saturating_sub(upload + time)),
            ..Timing::on_host(time)
        })
    }

    fn runs_on(&self) -> Option<String> {
        self.stated.device.clone()
    }

    fn threads(&self) -> Option<usize> {
        self.stated.threads
    }

    fn takes_instances(&self) -> bool {
        self.function.takes_instances
    }

    fn takes_spheres(&self) -> bool {
        self.function.takes_spheres
    }

    fn takes_triangles(&self) -> bool {
        self.function.takes_triangles
    }
}

impl OpenTracer for PythonTracer {
    fn tracer(&mut self) -> &mut dyn Tracer {
        self
    }

    fn timed_prepare(&mut self, scene: &Scene) -> Result<Option<Duration>> {
        let time = self.build(scene, self.function.builds_apart)?;
        Ok(self.function.builds_apart.then_some(time))
    }

    /// A call that also builds would pass for a slow trace, so it gets no samples.
    fn times_itself(&self) -> bool {
        !self.function.builds_apart
    }

    fn take_times(&mut self) -> Result<Option<ReportedTimes>> {
        if !self.function.builds_apart {
            self.caller.listener.note(format!(
                "`{}` is not timed, because it builds and traces in one call. To time both, give an object with the \
                 methods build(vertices, faces) and trace(rays).",
                self.function.name
            ));
        }
        Ok(None)
    }
}
