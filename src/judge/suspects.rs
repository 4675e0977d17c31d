//! Sums up the clues of many rays as a diagnosis, beside the causes that an inquiry has shown.
//!
//! A clue counts when it is common among the faults and rare among the right answers. On a scene of
//! boxes every triangle has a flat box, so that clue alone says little.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::clues::{Clue, Clues};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, short};
use crate::base::words::vocabulary;

/// A clue must account for this share of the faults to be named.
pub const LEAST_SHARE: f64 = 0.05;
/// Faults must be this many times as common with a clue as without it.
const LEAST_CONTRAST: f64 = 2.0;
/// Determinants are told apart in this many steps to a decade, to find a tracer's threshold.
const STEPS_PER_DECADE: f64 = 4.0;
/// Under a determinant of 10 to this power, the numerator of t leaves the range of f32.
pub const UNDERFLOW_DECADE: f64 = -25.0;

vocabulary! {
    /// The part of a tracer that a fault has been shown to lie in.
    Part as "part" {
        /// The test of one ray against one triangle.
        TriangleTest = "triangle_test",
        /// The test of one ray against one sphere.
        SphereTest = "sphere_test",
        /// The test of a ray against a bounding box.
        BoxTest = "box_test",
        /// Whatever chooses the triangles to test: a tree's build or traversal, or a plain loop.
        Tree = "tree",
        /// What is done for instances, such as moving rays and boxes between spaces.
        Instances = "instances",
    }
}

impl Part {
    /// Where a fault lies, and then the `evidence` for that, which may be empty.
    pub(crate) fn sentences(part: Option<Self>, evidence: &str) -> String {
        let place = match part {
            Some(Self::TriangleTest) => "The fault lies in the triangle test.",
            Some(Self::SphereTest) => "The fault lies in the sphere test.",
            Some(Self::BoxTest) => "The fault lies in the box test.",
            Some(Self::Tree) => "The fault lies in the tree or its traversal.",
            Some(Self::Instances) => "The fault lies in what is done for instances.",
            None => "Which part is at fault is not known.",
        };
        format!("{place} {evidence}").trim_end().into()
    }
}

/// All that the diagnosis knows of a ray.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Traits {
    clues: Clues,
    /// For a tiny determinant, the first step above it.
    step: Option<i32>,
}

impl Traits {
    pub fn new(clues: Clues, determinant: Option<f64>) -> Self {
        let tiny = determinant.filter(|_| clues.has(Clue::TinyDeterminant));
        let step = |det: f64| (STEPS_PER_DECADE * libm::log10(det.abs())).ceil() as i32;
        Self {
            clues,
            step: tiny.map(step),
        }
    }

    fn fits(&self, clue: Clue, step: Option<i32>) -> bool {
        self.clues.has(clue) && (step.is_none() || self.step <= step)
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct FaultCount {
    rays: u64,
    faults: u64,
}

impl FaultCount {
    fn sum<'a>(counts: impl Iterator<Item = &'a Self>) -> Self {
        counts.fold(Self::default(), |sum, count| Self {
            rays: sum.rays + count.rays,
            faults: sum.faults + count.faults,
        })
    }

    fn rate(self) -> f64 {
        self.faults as f64 / self.rays as f64
    }
}

/// How often rays of each kind were answered with a fault.
#[derive(Debug, Clone, Default)]
pub struct Evidence {
    kinds: BTreeMap<Traits, FaultCount>,
    /// Whether some faults are not among them, because the tracer named their cause.
    pub omits_named_faults: bool,
    /// What an inquiry has made of the lost hits. Their texts do not yet say how many those are.
    pub causes: Vec<Suspect>,
}

/// A cause or a clue that accounts for some of the faults.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    /// What those faults have in common.
    pub clue: Clue,
    /// How many they are. Among many thousands of lost hits, it may be estimated from a sample.
    pub faults: u64,
    /// What is known of them and how, in sentences.
    pub text: String,
    /// Where the fault lies, if that has been shown.
    pub part: Option<Part>,
    /// The name of the cause, such as `fused-box`, if one has been shown.
    pub bug: Option<&'static str>,
    /// Whether they are all hits that were lost at seams.
    #[serde(skip)]
    pub(crate) are_at_seams: bool,
}

impl Suspect {
    /// Whether so much has been shown that the clues of its rays would only mislead.
    pub(crate) fn is_settled(&self) -> bool {
        self.bug.is_some() || matches!(self.part, Some(Part::Tree | Part::Instances))
    }
}

/// How well one clue parts the faults from the right answers.
struct Split {
    clue: Clue,
    step: Option<i32>,
    with: FaultCount,
    without: FaultCount,
}

impl Split {
    /// The F-measure: 1 when the clue marks all the faults and nothing else.
    fn score(&self) -> f64 {
        let Self { with, without, .. } = self;
        2.0 * with.faults as f64 / (with.rays + with.faults + without.faults) as f64
    }

    fn meaning(&self) -> Option<&'static str> {
        match self.step {
            Some(step) if f64::from(step) <= UNDERFLOW_DECADE * STEPS_PER_DECADE => {
                Some("At that size, the products in a triangle test underflow f32.")
            }
            _ => self
                .clue
                .is_of_reported_hit()
                .then(|| self.clue.usual_mistake()),
        }
    }

    fn observation(&self) -> String {
        match self.step {
            Some(step) => {
                let threshold = libm::exp10(f64::from(step) / STEPS_PER_DECADE);
                format!("the determinant is under {}", short(threshold))
            }
            None => self.clue.observation().into(),
        }
    }
}

impl Evidence {
    pub fn add(&mut self, traits: Traits, is_fault: bool) {
        let count = self.kinds.entry(traits).or_default();
        count.rays += 1;
        count.faults += u64::from(is_fault);
    }

    pub fn faults(&self) -> u64 {
        FaultCount::sum(self.kinds.values()).faults
    }

    /// The causes that were shown, then the clues of the other faults, and last what is not known.
    pub fn suspects(&self) -> Vec<Suspect> {
        let mut among = counted(self.faults(), "fault");
        if self.omits_named_faults {
            among += " without a named cause";
        }
        let causes = self.causes.iter().map(|cause| {
            let lost = format!(
                "In {} of {among}, {}{}.",
                count(cause.faults),
                Clue::Lost.observation(),
                if cause.are_at_seams {
                    " at an edge or a vertex that triangles share"
                } else {
                    ""
                }
            );
            Suspect {
                text: format!("{lost} {}", cause.text),
                ..cause.clone()
            }
        });
        let (shown, open): (Vec<_>, Vec<_>) = causes.partition(Suspect::is_settled);
        let mut patterns = self.patterns(&among);
        patterns.retain(|pattern| pattern.clue.is_of_reported_hit() || shown.is_empty());
        [shown, patterns, open].concat()
    }

    /// The clues that account for the most faults, each for those that the earlier ones left.
    fn patterns(&self, among: &str) -> Vec<Suspect> {
        let all_faults = self.faults();
        let mut left = self.clone();
        let mut suspects = Vec::new();
        loop {
            let mut splits = left.splits();
            splits.retain(|Split { with, without, .. }| {
                with.faults > 0
                    && with.faults as f64 >= LEAST_SHARE * all_faults as f64
                    && (with.faults == with.rays
                        || without.rays == 0
                        || with.rate() >= LEAST_CONTRAST * without.rate())
            });
            splits.sort_by(|a, b| b.score().total_cmp(&a.score()));
            let Some(best) = splits.first() else {
                return suspects;
            };
            let rival = splits
                .iter()
                .find(|other| other.clue != best.clue && other.score() == best.score());
            suspects.push(Suspect {
                clue: best.clue,
                faults: best.with.faults,
                text: describe(best, rival, among),
                part: None,
                bug: None,
                are_at_seams: false,
            });
            left.kinds
                .retain(|traits, _| !traits.fits(best.clue, best.step));
        }
    }

    fn splits(&self) -> Vec<Split> {
        let split = |clue: Clue, step: Option<i32>| {
            let side = |fits: bool| {
                let kinds = self
                    .kinds
                    .iter()
                    .filter(|(traits, _)| traits.fits(clue, step) == fits);
                FaultCount::sum(kinds.map(|(_, count)| count))
            };
            Split {
                clue,
                step,
                with: side(true),
                without: side(false),
            }
        };
        let steps = BTreeSet::from_iter(self.kinds.keys().filter_map(|traits| traits.step));
        let of_clue = |&clue: &Clue| match clue {
            Clue::TinyDeterminant => {
                Vec::from_iter(steps.iter().map(|&step| split(clue, Some(step))))
            }
            _ => vec![split(clue, None)],
        };
        Clue::ALL.iter().flat_map(of_clue).collect()
    }
}

fn describe(best: &Split, rival: Option<&Split>, among: &str) -> String {
    let Split { with, without, .. } = best;
    let mut text = format!(
        "In {} of {among}, {}.",
        count(with.faults),
        best.observation()
    );
    text.extend(best.meaning().map(|meaning| format!(" {meaning}")));
    if with.faults < with.rays && without.rays > 0 {
        text += &format!(
            " Of such rays {} have a fault, and of the others {}.",
            Typed.percent(with.rate()),
            Typed.percent(without.rate())
        );
    } else if with.faults < with.rays {
        text += " But every ray is like that, so try other rays to be sure.";
    }
    if let Some(rival) = rival {
        text += &format!(" It fits just as well that {}.", rival.observation());
    }
    text
}
