//! The mistakes that are told by their look alone, where no replay has shown a cause.

use std::iter::zip;

use super::checks::{COPLANAR, DEGENERATE, FRONT_FACES, MISSES};
use super::paper::{Answered, Paper};
use super::reply::Reply;
use super::slips::{Mistake, mistake};
use super::submission::{Form, NoAnswer};

/// The name of a bug whose cause has not been shown.
pub const UNKNOWN: &str = "unknown";
/// Those in which the determinant is 0.
pub const PARALLEL_PAPERS: [&str; 2] = [COPLANAR, DEGENERATE];
/// A test must hit plain rays more often than rays that miss, by this share of them.
const LEAST_SKILL: f64 = 0.2;
/// A bug that spoils less than this share of a check's rays may only have strayed into it.
const AT_HOME: f64 = 0.1;

/// A submission's answers to the whole exam. It has answered the first paper.
pub struct Sitting<'a> {
    pub form: Form,
    pub answered: Vec<Answered<'a>>,
    pub unanswered: Vec<(&'a Paper, NoAnswer)>,
}

fn no_parallel_test(check: &'static str, what: &str) -> Mistake {
    let text =
        "It goes wrong where the determinant is 0, as for a ray that is parallel to the triangle.";
    mistake("no-parallel-test", check, format!("{text} {what}"))
}

impl Sitting<'_> {
    pub fn paper(&self, name: &str) -> Option<&Answered<'_>> {
        self.answered.iter().find(|one| one.paper.name == name)
    }

    pub fn hits(&self) -> impl Iterator<Item = &Reply> {
        self.answered.iter().flat_map(Answered::hits)
    }

    /// Whether it tells hits from misses, or at least finds where plain rays meet the planes of triangles.
    pub fn shows_skill(&self) -> bool {
        let hit_share = |name| {
            self.paper(name)
                .map_or(0.0, |one| one.share(one.hits().count()))
        };
        let Answered { paper, replies, .. } = &self.answered[0];
        let is_on_a_plane = |&(ray, reply): &(_, &Reply)| {
            let mut crossings = (0..paper.scene().primitive_count())
                .filter_map(|triangle| paper.chunk.truth.unbounded(ray, triangle, 0.0));
            reply.found() && crossings.any(|at| reply.has_t(at.t))
        };
        let on_planes = zip(paper.chunk.rays.iter(), replies)
            .filter(is_on_a_plane)
            .count();
        hit_share(FRONT_FACES) - hit_share(MISSES) >= LEAST_SKILL
            || self.answered[0].share(on_planes) >= LEAST_SKILL
    }

    /// For one that shows no skill.
    pub fn no_test(&self) -> Mistake {
        let with_hits = Vec::from_iter(
            self.answered
                .iter()
                .filter(|one| one.hits().next().is_some()),
        );
        let (name, text) = match with_hits.first() {
            None if self.form.has_own_loop() => (
                "never-hits",
                "It never reports a hit. Follow a plain ray through it by hand. Look at which step rejects it, at the distance that the search starts from, and at which data it reads.",
            ),
            None => (
                "never-hits",
                "It never reports a hit. Follow a plain ray through it by hand, and see which step rejects it, or whether the hit is returned.",
            ),
            Some(_) if self.answered[0].has_nan() => (
                "not-a-number",
                "Its t is not a number, even for a plain ray. Look for a value that was never set, or for arithmetic that does not work on vectors.",
            ),
            Some(_)
                if with_hits
                    .iter()
                    .all(|one| PARALLEL_PAPERS.contains(&one.paper.name)) =>
            {
                (
                    "hits-only-parallel",
                    "It reports hits only where the determinant is 0, and rejects every other ray. Look at which way round its test for parallel rays is.",
                )
            }
            Some(_) => (
                "cannot-tell-hits",
                "It does not yet tell hits from misses, and the cause is not known. Follow a plain ray through it by hand.",
            ),
        };
        mistake(name, FRONT_FACES, text)
    }

    /// The one mistake behind all the papers that have no answer.
    pub fn failure(&self) -> Option<Mistake> {
        // Other papers can have a ray that is all but parallel, and so reach the same line.
        let coplanar = self
            .unanswered
            .iter()
            .find(|(paper, _)| paper.name == COPLANAR);
        let (
            paper,
            NoAnswer {
                trouble, reason, ..
            },
        ) = coplanar.or(self.unanswered.first())?;
        Some(
            match self
                .unanswered
                .iter()
                .all(|(paper, _)| PARALLEL_PAPERS.contains(&paper.name))
            {
                true => no_parallel_test(paper.name, reason),
                false => mistake(
                    trouble.word(),
                    paper.name,
                    format!("It gives no answer in the check {}. {reason}", paper.name),
                ),
            },
        )
    }

    /// For hits whose t is not a number, where the determinant is 0.
    pub fn accepted_nan(&self) -> Mistake {
        const WHY: &str = "It then reports a hit whose t is not a number, since every comparison with such a value is false.";
        match self.paper(COPLANAR).is_some_and(Answered::has_nan) {
            true => no_parallel_test(COPLANAR, WHY),
            false => mistake(
                "hits-degenerate",
                DEGENERATE,
                format!(
                    "It divides by 0 for a triangle without area, perhaps in making a vector of length 1. {WHY}"
                ),
            ),
        }
    }

    /// The faults of these papers are taken for one bug, since nothing shows that they are more.
    pub fn unexplained(&self, faulty: &[&Answered]) -> Option<Mistake> {
        let home = faulty
            .iter()
            .find(|one| one.share(one.faults.len()) >= AT_HOME)
            .or(faulty.first())?;
        let is_hit_truly = |one: &Answered, at: usize| one.paper.chunk.true_hits[at].is_some();
        let has_right_hits = |one: &&Answered| {
            one.faults
                .iter()
                .all(|&at| is_hit_truly(one, at) && one.replies[at].found())
        };
        let check = home.paper.name;
        if check == FRONT_FACES && faulty.iter().all(has_right_hits) {
            let has_true_t = |&at: &usize| {
                home.paper.chunk.true_hits[at].is_some_and(|hit| home.replies[at].has_t(hit.at.t))
            };
            let (name, text) = match home.faults.iter().all(has_true_t) {
                true => (
                    "wrong-number",
                    "It has the right t, but another triangle's number. Triangles count from 0, in the order of the file.",
                ),
                false => (
                    "wrong-t",
                    "It knows which rays hit, but the t that it reports is wrong. Look at what it puts into the record of a hit.",
                ),
            };
            return Some(mistake(name, check, text));
        }
        let seen = match (
            is_hit_truly(home, home.faults[0]),
            home.replies[home.faults[0]].found(),
        ) {
            (true, false) => "loses hits",
            (false, _) => "reports hits where there are none",
            (true, true) => "reports a wrong t or a wrong triangle",
        };
        let text = format!(
            "It {seen} in the check {check}. None of the usual slips gives these answers, so the cause is not known. Follow a failed ray through it by hand."
        );
        Some(mistake(UNKNOWN, check, text))
    }
}
