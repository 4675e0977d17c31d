//! A program in any language, as a tracer. It is started once for each batch of rays.

mod command;
mod exchange;
mod interrupts;
pub mod process;
mod times;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use self::command::Placeholder;
pub use self::command::{OutsideCommand, check_name};
use self::exchange::Exchange;
pub use self::interrupts::watch_interrupts;
use self::process::{EndedRun, RunOutcome};
pub use self::times::ReportedTimes;
use super::open::OpenTracer;
use crate::base::listener::Listener;
use crate::base::source::InputFile;
use crate::base::words::{Cull, Query};
use crate::base::{Error, Result};
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;
use crate::system::device_record::ProgramRecord;
use crate::tracer::interface::{Settings, Timing, Tracer, check_one_hit_each, not_prepared};

pub struct OutsideProgram {
    command: Arc<OutsideCommand>,
    executable: PathBuf,
    /// When the executable had last changed, as of the start.
    built: Option<SystemTime>,
    timeout: Duration,
    listener: Listener,
    /// Without its instances, unless the program takes them.
    scene: Option<Scene>,
    /// From its last run. Only a timed row minds if they cannot be read.
    times: Option<Result<ReportedTimes>>,
}

impl OutsideProgram {
    /// Refuses a command whose program cannot be started. One run may take `timeout`.
    pub fn find(
        command: &Arc<OutsideCommand>,
        timeout: Duration,
        listener: &Listener,
    ) -> Result<Self> {
        let executable = command.executable()?;
        Ok(Self {
            command: command.clone(),
            built: last_change(&executable),
            executable,
            timeout,
            listener: listener.clone(),
            scene: None,
            times: None,
        })
    }

    /// A program that is not told the query or the culling would answer another question.
    fn check_can_ask(&self, settings: &Settings) -> Result<()> {
        let query = match settings.query {
            Query::Closest => None,
            Query::Shadow => Some("shadow rays"),
            Query::Crossings => Some("crossings"),
        };
        let unusual = [
            query.map(|what| (Placeholder::Query, what)),
            (settings.cull != Cull::None).then_some((Placeholder::Cull, "culling")),
        ];
        let mut unusual = unusual.into_iter().flatten();
        match unusual.find(|&(placeholder, _)| !self.command.has(placeholder)) {
            Some((placeholder, what)) => Err(Error::Unsupported(format!(
                "the command of `{}` has no {{{placeholder}}}, so it cannot be asked for {what}",
                self.command.name
            ))),
            None => Ok(()),
        }
    }

    /// A program that is not given a shape would seem to lose every hit on it.
    fn check_shapes(&self, scene: &Scene) -> Result<()> {
        let name = &self.command.name;
        let why = if scene.first_triangle() > scene.sphere_count() {
            "an outside program takes triangles and spheres, but no planes".into()
        } else if scene.sphere_count() > 0 && !self.command.takes_spheres() {
            format!(
                "the command of `{name}` has no {{spheres}} or {{spheres.npy}}, so it takes only triangles"
            )
        } else if !scene.triangles.is_empty() && !self.command.takes_triangles() {
            format!(
                "the command of `{name}` has no {{scene}}, so it takes only spheres; try --scene spheres"
            )
        } else {
            return Ok(());
        };
        Err(Error::Unsupported(why))
    }

    fn run(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Duration> {
        let name = &self.command.name;
        let scene = self.scene.as_ref().ok_or_else(not_prepared)?;
        let exchange = Exchange::new(&self.command, scene, rays)?;
        let mut command = Command::new(&self.executable);
        command.args(self.command.arguments(|placeholder| match placeholder {
            Placeholder::Query => settings.query.to_string(),
            Placeholder::Cull => settings.cull.to_string(),
            file => exchange.path(file).display().to_string(),
        }));
        let EndedRun { outcome, tail } = process::run(command, exchange.folder(), self.timeout);

        let blame = |what: String| {
            let mut message = format!("the program `{name}` {what}");
            if !tail.is_empty() {
                message += &format!(". Its error output ends with:\n{tail}");
            }
            Error::Failed(exchange.without_folder(&message))
        };
        let blame_output = |cause: Error| blame(format!("gave no usable answer: {cause}"));
        let ran = match outcome {
            RunOutcome::Answered(ran) => ran,
            RunOutcome::Failed(what) => return Err(blame(what)),
            RunOutcome::Unsupported => {
                let said = tail.lines().last().unwrap_or("it gives no reason");
                let message = format!("the program `{name}` does not support this: {said}");
                return Err(Error::Unsupported(exchange.without_folder(&message)));
            }
        };
        // Each run has a folder of its own, which would make the same note seem new.
        let notes = Listener::default();
        let answers = exchange.read_hits(rays, settings.query, &notes);
        for note in notes.notes() {
            self.listener.note(exchange.without_folder(&note));
        }
        hits.copy_from_slice(&answers.map_err(blame_output)?);
        self.times = self.command.has(Placeholder::Times).then(|| {
            let path = exchange.written(Placeholder::Times);
            path.and_then(|path| ReportedTimes::read(&path, ran))
                .map_err(blame_output)
        });
        Ok(ran)
    }
}

fn last_change(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

impl Tracer for OutsideProgram {
    fn name(&self) -> String {
        self.command.name.clone()
    }

    fn prepare(&mut self, scene: &Scene) -> Result<()> {
        self.scene = None;
        self.check_shapes(scene)?;
        self.scene = Some(scene.for_tracer(self.takes_instances())?);
        Ok(())
    }

    fn takes_spheres(&self) -> bool {
        self.command.takes_spheres()
    }

    fn takes_triangles(&self) -> bool {
        self.command.takes_triangles()
    }

    fn takes_instances(&self) -> bool {
        self.command.has(Placeholder::InstanceArray)
    }

    /// The time is that of the whole run, with its start and its files, so no row shows it.
    fn trace(&mut self, rays: &[Ray], settings: &Settings, hits: &mut [Hit]) -> Result<Timing> {
        check_one_hit_each(rays, hits)?;
        self.check_can_ask(settings)?;
        if last_change(&self.executable) != self.built {
            return Err(Error::Failed(format!(
                "the program `{}` was rebuilt or removed during this run",
                self.command.name
            )));
        }
        if rays.is_empty() {
            return Ok(Timing::on_host(Duration::ZERO));
        }
        interrupts::put_off_during(|| self.run(rays, settings, hits)).map(Timing::on_host)
    }
}

impl OpenTracer for OutsideProgram {
    fn tracer(&mut self) -> &mut dyn Tracer {
        self
    }

    /// It builds only when it is run, and then reports the time itself.
    fn timed_prepare(&mut self, scene: &Scene) -> Result<Option<Duration>> {
        self.prepare(scene).map(|()| None)
    }

    fn times_itself(&self) -> bool {
        true
    }

    /// The closest hit is a blocker too, and every program can be asked for that.
    fn shadow_query(&self) -> Query {
        Query::Closest
    }

    /// The executable goes by the name that was typed, so that a shared folder shows no private path.
    fn program(&self) -> Result<Option<ProgramRecord>> {
        let executable = InputFile {
            path: self.command.program.clone(),
            ..InputFile::of(&self.executable)?
        };
        let named = self.command.named_files().map(|path| InputFile::of(&path));
        let files = [Ok(executable)].into_iter().chain(named);
        Ok(Some(ProgramRecord {
            command: self.command.line.clone(),
            files: files.collect::<Result<_>>()?,
        }))
    }

    /// What its last run reported, unless its command has no `{times}`.
    fn take_times(&mut self) -> Result<Option<ReportedTimes>> {
        self.times.take().transpose()
    }
}
