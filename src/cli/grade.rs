//! `grade`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use sha2::{Digest, Sha256};

use super::flags::{AxisFlags, AxisUser, ProgramFlags};
use super::unused::NoEffect;
use super::{say, say_json};
use crate::base::error::invalid;
use crate::base::listener::Listener;
use crate::base::words::{KernelName, Query};
use crate::base::{Error, Result};
use crate::commands::grade::{GradedTracer, SavedCheck, SavedGrade, withdraw};
use crate::course::checks::CourseCheck;
use crate::devices::named::{EXHAUSTIVE, NamedTracer};
use crate::geometry::scene::{SceneKind, SceneSource};
use crate::grade::battery::check_named;
use crate::grade::grader::Grader;
use crate::grade::outcome::{GradedCheck, MEND_FIRST};
use crate::plan::axes::{Axes, Axis, Configuration};
use crate::plan::axis::Level;
use crate::system::files::{hex, is_same_file};
use crate::system::progress::Progress;
use crate::tracer::boxes::BoxTest;
use crate::tracer::kernels::{Kernel, UserKernel, UserRole};
use crate::tracer::spheres::SphereTest;

#[derive(Args)]
#[command(after_help = "Examples:
  raygauge grade --kernel my.glsl
  raygauge grade --battery course --kernel triangle.js
  raygauge grade --box-test fused
  raygauge grade --sphere-test stable
  raygauge grade --kernel watertight --query crossings
  raygauge grade --tracer driver --json
  raygauge grade --tracer 'mine=./mine {scene} {rays} {hits} {query} {cull}' --check --waive edges,vertices")]
pub struct GradeFlags {
    /// `course` checks only what the course asks of a student, and gives a mark. --kernel may then be JavaScript or a whole shader, and --timeout is 10 by default
    #[arg(long, default_value = "full")]
    battery: BatteryChoice,
    /// The folder for the grade and its reproducers [default: results/local/grade-NAME]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Exit with status 1 unless every check passes or is waived
    #[arg(long)]
    pub check: bool,
    /// Checks that need not pass. They still run, and are shown
    #[arg(long, value_name = "CHECKS", value_delimiter = ',', value_parser = name_of_check)]
    pub waive: Vec<&'static str>,
    /// Run only these checks, as after you have mended a bug
    #[arg(long, value_name = "CHECKS", value_delimiter = ',', value_parser = |name: &str| check_named(name).map(|check| check.name))]
    pub only: Vec<&'static str>,
    /// Save every ray with a fault in its reproducer, instead of one
    #[arg(long)]
    pub all_faults: bool,
    #[command(flatten)]
    pub programs: ProgramFlags,
    #[command(flatten)]
    pub axes: AxisFlags<GradeFlags>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum BatteryChoice {
    Full,
    Course,
}

/// Of either battery.
fn name_of_check(name: &str) -> Result<&'static str> {
    let of_course = CourseCheck::named(name).map(|check| check.name);
    of_course.or_else(|_| Ok(check_named(name)?.name))
}

impl AxisUser for GradeFlags {
    fn never_uses(axis: Axis) -> NoEffect {
        (axis.description().level < Level::Device && axis != Axis::Query)
            .then_some("`grade` has its own scenes and rays")
    }
}

impl GradeFlags {
    pub fn run(self, launcher: Option<Vec<OsString>>, listener: &Listener) -> Result<()> {
        self.check_has_subject()?;
        let folder = self.out.clone().unwrap_or_else(|| self.default_folder());
        // Whatever stops this grade, the last one must not be taken for it.
        withdraw(&folder)?;
        if self.battery == BatteryChoice::Course {
            return self.run_course(&folder, launcher, listener);
        }
        let graded = self.grade(listener, |check, values| {
            match SavedCheck::new(check.clone(), &folder, values)?.reproducer {
                _ if self.json => Ok(()),
                Some(files) => say(format!("{check} Reproducer: {}", files.rays.display())),
                None => say(check),
            }
        })?;
        let saved = SavedGrade::new(&graded, &folder)?;
        saved.save(&folder)?;

        let grade = graded.grade;
        if self.json {
            say_json(&saved)?;
        } else {
            say(format!("\n{}", grade.summary()))?;
            let mut against = saved.checks.iter().filter(|saved| !saved.check.waived);
            if let Some(first) = against.find_map(|saved| saved.reproducer.as_ref()) {
                say(format!("{MEND_FIRST} To follow it:\n  {}", first.command))?;
            }
        }
        if self.check && !grade.passed() {
            let names = Vec::from_iter(grade.failures().map(|check| check.name)).join(",");
            return Err(Error::Failed(format!(
                "not every check passed; to accept that, add --waive {names}"
            )));
        }
        Ok(())
    }

    pub fn check_has_subject(&self) -> Result<()> {
        if ![Axis::Kernel, Axis::BoxTest, Axis::SphereTest, Axis::Tracer]
            .iter()
            .any(|&axis| self.axes.has(axis))
        {
            return Err(invalid!(
                "say what to grade: --kernel my.glsl, --box-test fused, --sphere-test stable, --tracer driver, or --tracer 'NAME=PROGRAM ARGUMENTS'"
            ));
        }
        Ok(())
    }

    /// `hear` gets each check as it ends.
    pub fn grade(
        &self,
        listener: &Listener,
        mut hear: impl FnMut(&GradedCheck, &Configuration) -> Result<()>,
    ) -> Result<GradedTracer> {
        let (values, has_triangles) = self.subject(listener)?;
        let axes = Axes::from(values.clone());
        self.axes.check_used(&[&axes], listener, |axis| {
            let is_usual = axis == Axis::Query && values.query.reducer().takes_any_hit;
            is_usual.then_some("every grade of hits checks shadows too; only crossings have a battery of their own")
        })?;
        let mut open = self.programs.open(&axes, listener)?;
        let has_triangles = has_triangles && open.tracer().takes_triangles();
        let mut grader = Grader::of_shapes(open.tracer(), &values.settings(), has_triangles)
            .waive(&self.waive)?
            .only(&self.only)?
            .all_faults(self.all_faults);
        listener.step(format!("Grading {}.", grader.subject()));
        let mut progress = Progress::new(listener);
        let check_count = grader.check_count() as u64;
        for (done, check) in (1..).zip(&mut grader) {
            hear(&check?, &values)?;
            progress.count(done, check_count, "check");
        }
        Ok(GradedTracer {
            grade: grader.finish()?,
            driver: open.driver().map(String::from),
            values,
        })
    }

    /// What is graded, and whether that takes triangles: each test that a kernel's file defines. A box test
    /// alone stands before the `exact` kernel, so that every fault is its own.
    fn subject(&self, listener: &Listener) -> Result<(Configuration, bool)> {
        let mut values = self.axes.axes()?.single("grade")?;
        // It stands for the battery's own scenes, which have both shapes.
        values.scene = SceneSource::Generated(SceneKind::Lesson);
        let mut has_kernel = self.axes.has(Axis::Kernel);
        if let Some(file) = values.kernel.clone().as_user() {
            let has_triangle_test = file.defines.contains(&UserRole::Triangle);
            let is_left = |role, axis| file.defines.contains(&role) && !self.axes.has(axis);
            // A whole shader may have such a function of quite another form.
            let fits = |function: &str, test: Option<&UserKernel>| match test
                .map_or(Ok(()), UserKernel::check)
            {
                Err(why) if has_triangle_test && file.check().is_ok() => {
                    listener.note(format!("its `{function}` is not graded. {why}"));
                    false
                }
                _ => true,
            };
            if is_left(UserRole::Box, Axis::BoxTest) {
                has_kernel = has_triangle_test;
                let test = BoxTest::read(file.path())?;
                if fits("intersectBox", test.as_user()) {
                    values.box_test = test;
                }
            }
            if is_left(UserRole::Sphere, Axis::SphereTest) {
                has_kernel = has_triangle_test;
                let test = SphereTest::read(file.path())?;
                if fits("intersectSphere", test.as_user()) {
                    values.sphere_test = test;
                }
            }
        }
        let is_ours = values.tracer == NamedTracer::Exhaustive;
        let has_boxes = !values.box_test.is_none();
        if is_ours && !has_kernel {
            values.kernel = if has_boxes {
                Kernel::named(KernelName::Exact.word())?
            } else {
                Kernel::default()
            };
        }
        let has_triangles = has_kernel || has_boxes || !is_ours || !values.sphere_test.is_chosen();
        Ok((values, has_triangles))
    }

    /// It goes by the flags as they were typed, since the file that they name may be unreadable.
    fn default_folder(&self) -> PathBuf {
        let typed = |axis| self.axes.typed(axis);
        let tracer = typed(Axis::Tracer).and_then(|text| text.split('=').next());
        let usual_kernel = Kernel::default().to_string();
        let subject = tracer.filter(|name| name.trim() != EXHAUSTIVE);
        let subject = subject
            .or(typed(Axis::Kernel))
            .or(typed(Axis::BoxTest))
            .or(typed(Axis::SphereTest))
            .unwrap_or(&usual_kernel);
        let path = Path::new(subject.trim());
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let mut name = format!("grade-{}", file.trim_end_matches(".glsl"));
        let is_of_crossings = |query: &str| {
            query
                .parse::<Query>()
                .is_ok_and(|query| query.reducer().counts)
        };
        if self.battery == BatteryChoice::Course {
            name += "-course";
        } else if typed(Axis::Query).is_some_and(is_of_crossings) {
            name += "-crossings";
        } else if typed(Axis::SphereTest) == Some(subject) && typed(Axis::Kernel).is_none() {
            name += "-spheres";
        }
        // The files of a class often have one name, each in a folder of its own.
        if !is_same_file(path, file.as_ref().as_ref()) {
            name += &format!("-{}", &hex(Sha256::new().chain_update(subject))[..8]);
        }
        PathBuf::from_iter(["results", "local", &name])
    }
}
