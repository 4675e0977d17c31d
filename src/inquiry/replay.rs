//! Holds what each known flaw predicts against the hits that a tracer lost, and those that it found.

use std::cmp::Reverse;

use itertools::Itertools;

use super::flaws::{Flaw, Prediction};
use super::shot::Shot;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, short};
use crate::judge::suspects::Part;

/// So few hits, lost or found, fit nearly any flaw by chance.
pub const LEAST_SHOTS: usize = 8;
/// A flaw must predict this share of the faults. The rest leaves room for the tracer's last digits.
pub const LEAST_PREDICTED: f64 = 0.9;
/// The chance that as many faults would fit a flaw that the tracer does not have.
const MOST_CHANCE: f64 = 1e-5;
/// A flaw of rounding may predict this share of the like rays that were found, since most boxes of a
/// tree are larger than one triangle's.
const MOST_FALSE_ALARMS: f64 = 0.5;
/// A threshold shows only if like rays bound it within this factor, and none is lost in as much again.
const SHARP: f64 = 4.0;
/// Without a retrial, any other flaw shows only on this many triangles.
const LEAST_TRIANGLES: usize = 4;
/// Within this factor of a threshold, the tracer's own rounding decides.
const NEARLY: f64 = 1.01;

/// All that is known of which hits a tracer finds.
#[derive(Default)]
pub struct Record<'a> {
    pub faults: &'a [Shot],
    /// Among the same rays as the faults.
    pub found: &'a [Shot],
    /// In other scenes, such as those of earlier checks.
    pub found_before: &'a [Shot],
    /// The part that lost them, if the tracer is ours and so can tell.
    pub known_part: Option<Part>,
    pub has_witness: bool,
    /// Whether they are at seams, and the rays beside those are spared.
    pub is_of_seams: bool,
    /// Whether a triangle that is not quite flat is lost too, where its entry equals its exit.
    pub blames_tight_boxes: bool,
    /// Whether some faults have shown again with their triangle alone. The next three are from there.
    pub is_retried: bool,
    pub found_alone: Vec<Shot>,
    pub lost_alone: Vec<Shot>,
    pub lost_alike: Vec<Shot>,
}

/// A flaw that the record bears out.
#[derive(Clone, Copy)]
pub struct Match {
    pub flaw: &'static Flaw,
    /// For a threshold, the values of the last hit that was lost and of the first that was found.
    range: [f64; 2],
    /// How many of the faults it predicts, and of the hits lost alone.
    pub predicted: usize,
    predicted_alone: usize,
    /// The share of the found hits that it would have lost.
    false_alarms: f64,
    /// How many of all that were ever found, alike or not. That decides between flaws that do equally well.
    contradictions: usize,
}

impl Match {
    pub fn is_threshold(&self) -> bool {
        matches!(
            self.flaw.prediction,
            Prediction::Under(_) | Prediction::Over(_)
        )
    }

    fn predicts(&self, shot: &Shot) -> bool {
        match self.flaw.prediction {
            Prediction::Always(loses)
            | Prediction::InTightBox(loses)
            | Prediction::Sometimes(loses) => loses(shot),
            Prediction::Under(measure) => measure(shot) < self.range[1],
            Prediction::Over(measure) => measure(shot) > self.range[1],
        }
    }

    pub fn count<'a>(&self, shots: impl IntoIterator<Item = &'a Shot>) -> usize {
        shots.into_iter().filter(|shot| self.predicts(shot)).count()
    }

    /// The flaw, its evidence among so many `faults`, and what to do, in sentences.
    pub fn text(&self, faults: usize) -> String {
        let [low, high] = [
            self.range[0].min(self.range[1]),
            self.range[0].max(self.range[1]),
        ];
        let range = format!(
            "between {} and {}",
            two_digits(low, f64::floor),
            two_digits(high, f64::ceil)
        );
        let which = match self.predicted == faults {
            true => "all".into(),
            false => count(self.predicted as u64),
        };
        let others = match (self.flaw.prediction, self.false_alarms) {
            // It would lose most of a flat wall, which a tree spares by putting it in thicker boxes.
            (Prediction::InTightBox(_), _) => String::new(),
            (_, 0.0) => ", and none of those that were found".into(),
            (_, share) => format!(
                ", but only {} of those that were found",
                Typed.percent(share)
            ),
        };
        format!(
            "{} loses {which} of the {} that were replayed{others}. {}",
            self.flaw.subject.replace("{}", &range),
            counted(faults as u64, "lost hit"),
            self.flaw.advice
        )
    }
}

/// Rounded one way, so that a range still holds what it held.
fn two_digits(value: f64, round: fn(f64) -> f64) -> String {
    let unit = libm::exp10(libm::log10(value).floor() - 1.0);
    short(if value > 0.0 {
        round(value / unit) * unit
    } else {
        value
    })
}

impl Record<'_> {
    pub fn all_found(&self) -> impl Iterator<Item = &Shot> + Clone {
        self.found
            .iter()
            .chain(self.found_before)
            .chain(&self.found_alone)
    }

    /// The one flaw among these that explains the most, if no other does as well.
    pub fn best(&self, flaws: impl Iterator<Item = &'static Flaw>) -> Option<Match> {
        let rank = |one: &Match| {
            (
                one.predicted_alone,
                -one.false_alarms,
                one.predicted,
                Reverse(one.contradictions),
            )
        };
        let mut matches = Vec::from_iter(flaws.filter_map(|flaw| self.match_of(flaw)));
        matches.sort_by(|a, b| {
            rank(b)
                .partial_cmp(&rank(a))
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        let best = *matches.first()?;
        let is_rival =
            |other: &Match| other.flaw.name != best.flaw.name && rank(other) == rank(&best);
        (!matches.iter().any(is_rival)).then_some(best)
    }

    fn match_of(&self, flaw: &'static Flaw) -> Option<Match> {
        let range = match flaw.prediction {
            Prediction::Under(measure) => self.bounds(measure)?,
            Prediction::Over(measure) => self.bounds(|shot| measure(shot).recip())?.map(f64::recip),
            _ => [0.0; 2],
        };
        let mut found = Match {
            flaw,
            range,
            predicted: 0,
            predicted_alone: 0,
            false_alarms: 0.0,
            contradictions: 0,
        };
        found.predicted = found.count(self.faults);
        if found.predicted < LEAST_SHOTS
            || (found.predicted as f64) < LEAST_PREDICTED * self.faults.len() as f64
        {
            return None;
        }
        let is_shown = match flaw.prediction {
            Prediction::Under(_) | Prediction::Over(_) => {
                found.predicted_alone = found.count(&self.lost_alone);
                true
            }
            Prediction::Always(_) | Prediction::InTightBox(_) => {
                found.predicted_alone = found.count(&self.lost_alone);
                found.false_alarms =
                    found.count(self.all_found()) as f64 / self.all_found().count() as f64;
                self.bears_out_rule(&found)
            }
            Prediction::Sometimes(_) => {
                // A flaw is no likelier for hitting seams, if all the faults are at seams.
                let is_at_seam = self.faults[0].is_at_seam();
                let is_alike = |shot: &&Shot| shot.is_at_seam() == is_at_seam;
                let mut alike = Vec::from_iter(self.found.iter().filter(is_alike));
                // Where it predicts every ray, only other scenes can speak for it.
                if found.count(alike.iter().copied()) == alike.len() {
                    alike.extend(self.found_before.iter().filter(is_alike));
                }
                let alarms = found.count(alike.iter().copied());
                found.false_alarms = alarms as f64 / alike.len() as f64;
                let chance =
                    ((alarms + 1) as f64 / (alike.len() + 1) as f64).powi(found.predicted as i32);
                // With no retrial to rule the tree out, the fit must be closer.
                let most = MOST_FALSE_ALARMS / if self.has_witness { 1.0 } else { 2.0 };
                (self.is_of_seams || !is_at_seam)
                    && found.false_alarms <= most
                    && chance <= MOST_CHANCE
            }
        };
        is_shown.then(|| Match {
            contradictions: found.count(self.all_found()),
            ..found
        })
    }

    /// The least value of a hit that was found, after the largest below it of one that was lost, if
    /// those make a sharp threshold.
    fn bounds(&self, measure: impl Fn(&Shot) -> f64) -> Option<[f64; 2]> {
        let least_found = self.all_found().map(&measure).reduce(f64::min)?;
        let lost = self.faults.iter().chain(&self.lost_alone).map(&measure);
        let largest_lost = lost.filter(|&value| value < least_found).reduce(f64::max)?;
        let mut alike = self.found.iter().chain(&self.found_alone).map(&measure);
        let mut lost_alone = self.lost_alone.iter().map(&measure);
        let is_sharp = alike.any(|value| value <= SHARP * largest_lost)
            && !lost_alone
                .any(|value| (NEARLY * least_found..SHARP * SHARP * least_found).contains(&value));
        is_sharp.then_some([largest_lost, least_found])
    }

    /// Whether the tracer loses what a flaw without rounding predicts, and finds the rest.
    fn bears_out_rule(&self, rule: &Match) -> bool {
        let against = match rule.flaw.prediction {
            // In the scene of the faults, it spares the triangles that share a box with others.
            Prediction::InTightBox(_) if !self.blames_tight_boxes => return false,
            Prediction::InTightBox(_) => {
                rule.count(self.found_before.iter().filter(|shot| !shot.is_at_seam()))
            }
            _ => rule.count(self.all_found()),
        };
        let triangles = self
            .faults
            .iter()
            .map(|shot| shot.primitive)
            .unique()
            .count();
        against as f64 <= (1.0 - LEAST_PREDICTED) * rule.predicted as f64
            && rule.count(&self.found_alone) == 0
            && rule.count(&self.lost_alike) == self.lost_alike.len()
            && self.all_found().filter(|shot| !rule.predicts(shot)).count() >= LEAST_SHOTS
            && (self.is_retried || triangles >= LEAST_TRIANGLES)
    }
}
