//! Runs the checks one at a time.

use std::collections::HashSet;
use std::sync::Arc;

use super::battery::{BARYCENTRICS, BatteryCheck, Shapes, all_checks, check_named};
use super::blame::{Blame, blame, blame_first};
use super::bugs::Faults;
use super::counts::finds_each_alone;
use super::outcome::{CheckStatus, Grade, GradedCheck};
use super::reproducer::Reproducer;
use super::spheres::NORMALS;
use super::symptom::Symptom;
use crate::base::error::invalid;
use crate::base::numbers::precise;
use crate::base::words::{Cull, Query, Severity};
use crate::base::{Error, Result};
use crate::geometry::scene::Scene;
use crate::inquiry::{Conclusion, Inquiry, Shot, Witness};
use crate::judge::clues::Clue;
use crate::judge::suspects::Part;
use crate::judge::truth::Truth;
use crate::judge::verdict::{Detail, RayChunk};
use crate::tracer::interface::{Settings, Tracer, answerer};
use crate::tracer::pass::JudgedChunk;

/// A grade under way. As an iterator it runs one check at each step, for a caller that shows progress.
///
/// ```
/// use raygauge::{CpuTracer, Grader, Settings};
///
/// let mut settings = Settings::default();
/// settings.kernel = "watertight".parse()?;
/// let mut tracer = CpuTracer::default();
/// for check in Grader::new(&mut tracer, &settings).take(3) {
///     assert!(check?.passed);
/// }
/// # Ok::<(), raygauge::Error>(())
/// ```
#[must_use]
pub struct Grader<'a> {
    tracer: &'a mut dyn Tracer,
    settings: Settings,
    all_faults: bool,
    /// Whether a check has ended in an error.
    has_failed: bool,
    /// The bugs that earlier checks named.
    known: Vec<Blame>,
    /// The checks that have passed, chosen or not, and the hits that were found in them.
    passed: Vec<&'static str>,
    found: Vec<Shot>,
    /// The place in the battery of the first check that has been neither run nor passed over.
    next: usize,
    /// The checks that have run.
    grade: Grade,
    waived: Vec<&'static str>,
    /// The checks that apply to this tracer.
    battery: Vec<&'static BatteryCheck>,
    /// The checks to run, in the battery's order.
    chosen: Vec<&'static BatteryCheck>,
}

impl<'a> Grader<'a> {
    /// A query for crossings in `settings` has a battery of its own. Otherwise each check chooses its query. It
    /// also chooses its culling, and takes the rest of `settings`.
    ///
    /// Spheres are checked for a tracer that [takes them](Tracer::takes_spheres), and for one of ours if
    /// `settings` name a sphere test.
    pub fn new(tracer: &'a mut dyn Tracer, settings: &Settings) -> Self {
        let has_triangles = tracer.takes_triangles();
        Self::of_shapes(tracer, settings, has_triangles)
    }

    /// The same with the checks of triangles, or without.
    pub(crate) fn of_shapes(
        tracer: &'a mut dyn Tracer,
        settings: &Settings,
        has_triangles: bool,
    ) -> Self {
        let mut subject = answerer(tracer, settings);
        if tracer.is_exhaustive() && settings.kernel.uses_epsilon() {
            subject += &format!(", at epsilon {}", precise(settings.epsilon.into()));
        }
        if tracer.is_exhaustive() && !has_triangles {
            subject = format!(
                "the {} sphere test on {}",
                settings.sphere_test,
                tracer.name()
            );
        }
        let counts = settings.query.reducer().counts;
        subject += if counts { ", counting crossings" } else { "" };
        let takes = |check: &BatteryCheck| match check.family.shapes {
            Shapes::Triangles => has_triangles,
            Shapes::Instances => has_triangles && tracer.takes_instances(),
            Shapes::Spheres if !tracer.is_exhaustive() => tracer.takes_spheres(),
            // A built-in test leaves the normal to the hit record.
            Shapes::Spheres if check.name == NORMALS => settings.sphere_test.path().is_some(),
            Shapes::Spheres => settings.sphere_test.is_chosen(),
        };
        let battery =
            Vec::from_iter(all_checks().filter(|check| check.counts() == counts && takes(check)));
        Self {
            chosen: battery.clone(),
            battery,
            tracer,
            settings: settings.clone(),
            all_faults: false,
            has_failed: false,
            known: Vec::new(),
            passed: Vec::new(),
            found: Vec::new(),
            next: 0,
            grade: Grade {
                subject,
                checks: Vec::new(),
                left_out: 0,
            },
            waived: Vec::new(),
        }
    }

    /// Whether a reproducer holds every ray with a fault, instead of one.
    pub fn all_faults(self, all_faults: bool) -> Self {
        Self { all_faults, ..self }
    }

    /// As [`Grade::waive`], but before the checks run.
    pub fn waive(mut self, checks: &[&str]) -> Result<Self> {
        for name in checks {
            self.waived.push(check_named(name)?.name);
        }
        Ok(self)
    }

    /// Gives only these checks. An empty list leaves them all. A few that they depend on still run.
    pub fn only(mut self, checks: &[&str]) -> Result<Self> {
        let names = checks.iter().map(|name| Ok(check_named(name)?.name));
        let names = names.collect::<Result<Vec<_>>>()?;
        if let Some(name) = names
            .iter()
            .find(|&&name| self.chosen.iter().all(|check| check.name != name))
        {
            let check = check_named(name)?;
            let whom = match check.family.shapes {
                _ if check.counts() && !self.settings.query.reducer().counts => {
                    "a grade of crossings"
                }
                _ if self.settings.query.reducer().counts && !check.counts() => {
                    "a grade of hits, not of crossings"
                }
                Shapes::Triangles => "a test of triangles",
                Shapes::Instances => "a tracer that takes instances",
                Shapes::Spheres if check.name == NORMALS => "a user's own test of spheres",
                Shapes::Spheres => "a test of spheres",
            };
            return Err(invalid!("the check `{name}` is only for {whom}"));
        }
        let is_left_out =
            |check: &mut &BatteryCheck| !names.is_empty() && !names.contains(&check.name);
        self.grade.left_out += self.chosen.extract_if(.., is_left_out).count();
        Ok(self)
    }

    /// How many checks the grade will have.
    pub fn check_count(&self) -> usize {
        self.chosen.len()
    }

    /// Who is graded, as in "lesson on cpu, at epsilon 1e-7".
    pub fn subject(&self) -> &str {
        &self.grade.subject
    }

    /// Runs the checks that are left, and gives the grade of all.
    pub fn finish(mut self) -> Result<Grade> {
        // A check that ended in an error is tried again, so that no grade lacks one.
        self.has_failed = false;
        self.try_for_each(|check| check.map(drop))?;
        Ok(self.grade)
    }

    /// Runs a check, after those before it that it depends on.
    fn reach(&mut self, check: &BatteryCheck) -> Result<GradedCheck> {
        while let Some(&earlier) = self
            .battery
            .get(self.next)
            .filter(|one| one.name != check.name)
        {
            if earlier.is_deciding() {
                self.run(earlier)?;
            }
            self.next += 1;
        }
        self.run(check).inspect(|_| self.next += 1)
    }

    /// The first check of spheres if this is one of those, and else the first of triangles.
    fn plainest(&self, check: &BatteryCheck) -> &'static str {
        let is_of_spheres = |one: &BatteryCheck| one.family.shapes == Shapes::Spheres;
        let mut alike = self
            .battery
            .iter()
            .filter(|other| is_of_spheres(other) == is_of_spheres(check));
        alike.next().unwrap_or(&check).name
    }

    /// A check with several scenes ends at the first that does not pass, and has the figures of that one.
    fn run(&mut self, check: &BatteryCheck) -> Result<GradedCheck> {
        // A bug in the test of triangles says nothing of spheres.
        if check.name == self.plainest(check) {
            self.known.clear();
        }
        let scenes = check.scenes()?;
        let mut all = GradedCheck::default();
        for (scene, name) in scenes.iter().zip(check.scene_names()) {
            let mut one = self.attempt(check, scene)?;
            if one.status != CheckStatus::Passed {
                if scenes.len() > 1 {
                    one.likely_bug = one
                        .likely_bug
                        .map(|text| format!("The scene is {name}. {text}"));
                    one.reason = one
                        .reason
                        .map(|reason| format!("in the scene {name}, {reason}"));
                }
                return Ok(one);
            }
            let sum = |a: Option<u64>, b: Option<u64>| Some(a.unwrap_or(0) + b?);
            all = GradedCheck {
                ray_count: sum(all.ray_count, one.ray_count),
                true_hits: sum(all.true_hits, one.true_hits),
                rounding: sum(all.rounding, one.rounding),
                ..one
            };
        }
        self.passed.push(check.name);
        Ok(all)
    }

    /// A tracer that cannot answer even the first check has no grade, so there that is an error.
    fn attempt(&mut self, check: &BatteryCheck, scene: &Scene) -> Result<GradedCheck> {
        let is_first = self.next == 0;
        self.settings.query = check.query;
        self.settings.cull = check.cull;
        let truth = Truth::new(scene);
        let rays = check.rays(&truth, |name| self.passed.contains(&name))?;
        let chunk = RayChunk::new(&truth, rays, check.query, check.cull);
        let (status, reason) = match self.judge(check, &chunk) {
            Err(Error::Unsupported(reason)) if !is_first => (CheckStatus::Unsupported, reason),
            Err(Error::Failed(reason)) if !is_first => (CheckStatus::Failed, reason),
            outcome => return outcome,
        };
        Ok(GradedCheck {
            status,
            reason: Some(reason),
            reproducer: (status == CheckStatus::Failed).then(|| Reproducer::unanswered(&chunk)),
            ..GradedCheck::default()
        })
    }

    fn witness(&mut self) -> Witness<'_> {
        Witness {
            tracer: self.tracer,
            settings: &self.settings,
        }
    }

    /// The places of the answers of this `severity`. Weights or normals that fail their own check would spoil every
    /// later one as well, so they count only there.
    fn places(&self, check: &BatteryCheck, judged: &JudgedChunk, severity: Severity) -> Vec<usize> {
        let is_left_out =
            |&(name, _): &(&str, Clue)| check.name != name && !self.passed.contains(&name);
        let left_out = [(BARYCENTRICS, Clue::Barycentrics), (NORMALS, Clue::Normal)];
        let left_out = Vec::from_iter(left_out.into_iter().filter(is_left_out));
        let counts = |&place: &usize| {
            let judgement = judged.judgements[place];
            judgement.severity() == Some(severity)
                && !left_out.iter().any(|&(_, clue)| judgement.clues.has(clue))
        };
        (0..judged.hits.len()).filter(counts).collect()
    }

    fn judge(&mut self, check: &BatteryCheck, chunk: &RayChunk) -> Result<GradedCheck> {
        let judged = self.witness().answers(chunk)?;
        let has_hits = judged.hits.iter().any(|hit| hit.found());
        if check.name == BARYCENTRICS && has_hits && judged.detail != Detail::Weights {
            return Err(Error::Unsupported("it gives no u and v".into()));
        }
        if check.name == NORMALS && has_hits && judged.hits.iter().all(|hit| hit.normal().is_none())
        {
            return Err(Error::Unsupported("it gives no normal".into()));
        }
        let places = self.places(check, &judged, Severity::Fault);
        let rays = chunk.rays.len();
        let graded = GradedCheck {
            ray_count: Some(rays as u64),
            true_hits: Some(chunk.true_hits.iter().flatten().count() as u64),
            faults: Some(places.len() as u64),
            fault_rate: Some(places.len() as f64 / rays as f64),
            rounding: Some(self.places(check, &judged, Severity::Rounding).len() as u64),
            ..GradedCheck::default()
        };
        let Some(&first) = places.first() else {
            if is_usual_question(check) {
                self.found
                    .extend(Shot::all_found(&Arc::new(chunk.truth.clone()), &judged));
            }
            return Ok(graded);
        };
        let (blame, example) = match blame_first(&self.known, self.plainest(check)) {
            Some(blame) => (blame, first),
            None => self.look_into(check, &judged, &places),
        };
        self.known.push(blame.clone());
        Ok(GradedCheck {
            status: CheckStatus::Faults,
            bug: Some(blame.name),
            part: blame.shown.part,
            likely_bug: Some(blame.text),
            reproducer: Some(match self.all_faults {
                true => Reproducer::of_rays(&judged, &places),
                false => Reproducer::smallest(&judged, example, &mut self.witness()),
            }),
            ..graded
        })
    }

    /// The blame for the commonest kind among the faults at these `places`, and the place of one of them.
    fn look_into(
        &mut self,
        check: &BatteryCheck,
        judged: &JudgedChunk,
        places: &[usize],
    ) -> (Blame, usize) {
        // An inquiry is into a hit that was lost on a triangle.
        let can_inquire = !check.counts() && check.family.shapes != Shapes::Spheres;
        let (lost, mut places): (Vec<_>, Vec<_>) = places
            .iter()
            .partition(|&&at| can_inquire && judged.judgements[at].is_lost_by_fault());
        let inquiry = (lost.len() > places.len()).then(|| Inquiry::new(judged, &lost));
        let lost = inquiry
            .as_ref()
            .map_or(&[][..], |inquiry| &inquiry.groups[0]);
        let shown = match &inquiry {
            Some(inquiry) => {
                places = lost.iter().map(|shot| shot.index).collect();
                let found_before = if is_usual_question(check) {
                    &self.found[..]
                } else {
                    &[]
                };
                let mut witness = Witness {
                    tracer: self.tracer,
                    settings: &self.settings,
                };
                inquiry.conclude(lost, found_before, Some(&mut witness))
            }
            None => self.part_that_answered(check, judged),
        };
        let symptoms = Vec::from_iter(
            places
                .iter()
                .map(|&at| Symptom::of(judged, at, &self.settings)),
        );
        let found: HashSet<u32> = judged.hits.iter().map(|hit| hit.primitive).collect();
        let is_short = symptoms
            .iter()
            .any(|fault| fault.count.is_short() && !fault.count.is_at_rim);
        let faults = Faults {
            finds_each_alone: is_short && finds_each_alone(judged, &places, &mut self.witness()),
            passed: &self.passed,
            named: self.known.iter().map(|earlier| earlier.name).collect(),
            symptoms: &symptoms,
            rays: judged.hits.len(),
            true_hits: judged.chunk.true_hits.iter().flatten().count(),
            part: shown.part,
            follow_others: self
                .known
                .iter()
                .any(|earlier| earlier.may_spoil(check, shown.part)),
            are_of_kernel: self.tracer.is_exhaustive() && shown.part == Some(Part::TriangleTest),
            show_alone: shown.shows_alone,
            are_of_seams: shown.is_of_seams,
            finds_lost_triangles: lost.iter().any(|shot| found.contains(&shot.primitive)),
        };
        blame(check, &faults, lost, shown, &self.known)
    }

    /// Where the fault lies for hits that were reported wrongly. A box test can only lose hits.
    fn part_that_answered(&mut self, check: &BatteryCheck, judged: &JudgedChunk) -> Conclusion {
        if self.tracer.is_exhaustive() {
            // A box test can lose a crossing, but cannot add one.
            let part = match check.family.shapes {
                Shapes::Spheres => Some(Part::SphereTest),
                _ if check.counts() && !self.settings.box_test.is_none() => None,
                _ => Some(Part::TriangleTest),
            };
            return Conclusion::of(part, "");
        }
        if !self.witness().is_given_instances(&judged.chunk.truth) {
            return Conclusion::default();
        }
        let flattened = Truth::new(&Scene {
            instanced: None,
            ..judged.chunk.truth.scene().clone()
        });
        let chunk = RayChunk::new(
            &flattened,
            judged.chunk.rays.to_vec(),
            check.query,
            check.cull,
        );
        match self.witness().answers(&chunk) {
            Ok(again) if self.places(check, &again, Severity::Fault).is_empty() => Conclusion::of(
                Some(Part::Instances),
                "It is right when it gets the same triangles already placed.",
            ),
            _ => Conclusion::default(),
        }
    }
}

/// A tracer may have other code for other questions, so what it finds for one says nothing of another.
fn is_usual_question(check: &BatteryCheck) -> bool {
    matches!((check.query, check.cull), (Query::Closest, Cull::None))
}

/// An error is the last item.
impl Iterator for Grader<'_> {
    type Item = Result<GradedCheck>;

    fn next(&mut self) -> Option<Self::Item> {
        let check = *self
            .chosen
            .get(self.grade.checks.len())
            .filter(|_| !self.has_failed)?;
        let outcome = self.reach(check);
        self.has_failed = outcome.is_err();
        Some(outcome.map(|graded| {
            let graded = GradedCheck {
                name: check.name,
                about: check.about,
                passed: graded.status == CheckStatus::Passed,
                waived: self.waived.contains(&check.name),
                ..graded
            };

            self.grade.checks.push(graded.clone());
            graded
        }))
    }
}
