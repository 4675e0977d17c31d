//! Finds the slips with which the model gives a submission's own answers, the wrong ones too. A slip is named only
//! when that shows it.

use std::iter::zip;

use super::model::Model;
use super::paper::{Answered, Paper};
use super::reply::Reply;
use super::slips::{Mistake, UsualSlip, open_edges};

/// Two values of t that agree this closely, as a share of either, are the same.
const ALIKE: f64 = 1e-3;
/// A slip must change so many answers to be shown.
const FEWEST_CHANGES: usize = 4;
/// The share of the hits that it adds or moves, and of those that it loses, that the submission must have too.
const PREDICTED: f64 = 0.95;
/// The same for all answers to the papers that it touches.
const ALIKE_OVERALL: f64 = 0.85;
const MOST_SLIPS: usize = 6;

fn is_alike(predicted: Option<f64>, reply: &Reply) -> bool {
    match predicted {
        Some(t) => reply.found() && (f64::from(reply.t) - t).abs() <= ALIKE * (t.abs() + ALIKE),
        None => !reply.found(),
    }
}

fn model_with<'a>(slips: impl IntoIterator<Item = &'a &'a UsualSlip>) -> Model {
    let mut model = Model::RIGHT;
    slips.into_iter().for_each(|slip| (slip.make)(&mut model));
    model
}

/// How many answers the model has otherwise, counted up to `most`.
fn differences(model: &Model, answered: &[&Answered], most: usize) -> usize {
    let each = answered
        .iter()
        .flat_map(|one| zip(model.answers(one.paper), &one.replies));
    each.filter(|&(t, reply)| !is_alike(t, reply))
        .take(most)
        .count()
}

/// The slips that have been shown.
pub struct Shown<'a>(Vec<&'a UsualSlip>);

impl<'a> Shown<'a> {
    pub fn among(slips: &'a [UsualSlip], answered: &[&Answered]) -> Self {
        let mut hits = answered.iter().flat_map(|one| one.hits());
        if answered.iter().all(|one| one.faults.is_empty()) || hits.nth(FEWEST_CHANGES).is_none() {
            return Self(Vec::new());
        }
        let mut left = Vec::from_iter(slips);
        let mut chosen = Self::best_of(&left, answered);
        let by_chance = chosen.drop_unshown(answered);
        // Those may have stood in the way of the right one.
        if !by_chance.is_empty() {
            left.retain(|slip| !by_chance.contains(&slip.mistake.name));
            chosen = Self::best_of(&left, answered);
            chosen.drop_unshown(answered);
        }
        chosen
    }

    /// Gives the names of those that it drops.
    fn drop_unshown(&mut self, answered: &[&Answered]) -> Vec<&'static str> {
        let mut dropped = Vec::new();
        while let Some(place) = (0..self.0.len()).rfind(|&place| !self.shows(place, answered)) {
            dropped.push(self.0.remove(place).mistake.name);
        }
        dropped
    }

    /// Adds the slip that helps most, for as long as one helps.
    fn best_of(slips: &[&'a UsualSlip], answered: &[&Answered]) -> Self {
        let mut chosen: Vec<&UsualSlip> = Vec::new();
        let mut fewest = differences(&Model::RIGHT, answered, usize::MAX);
        while chosen.len() < MOST_SLIPS {
            let mut best = None;
            let is_new = |slip: &&&UsualSlip| {
                chosen
                    .iter()
                    .all(|own| own.mistake.name != slip.mistake.name)
            };
            for slip in slips.iter().filter(is_new) {
                let model = model_with(chosen.iter().chain([slip]));
                let count = differences(&model, answered, fewest);
                // A model without hits fits any submission that has none, whatever its bug.
                let has_hits = || {
                    answered
                        .iter()
                        .flat_map(|one| model.answers(one.paper).flatten())
                        .nth(FEWEST_CHANGES)
                        .is_some()
                };
                if count < fewest && has_hits() {
                    fewest = count;
                    best = Some(*slip);
                }
            }
            match best {
                Some(slip) => chosen.push(slip),
                None => break,
            }
        }
        Self(chosen)
    }

    /// For each ray, the model's answer and whether the slip at this `place` has changed it.
    fn effects(&self, place: usize, paper: &Paper) -> Vec<(Option<f64>, bool)> {
        let with = model_with(&self.0);
        let without = model_with(self.0[..place].iter().chain(&self.0[place + 1..]));
        let has_moved = |own: Option<f64>, other: Option<f64>| match own.zip(other) {
            Some((own, other)) => (own - other).abs() > ALIKE * own.abs(),
            None => own != other,
        };
        let each = zip(with.answers(paper), without.answers(paper));
        each.map(|(own, other)| (own, has_moved(own, other)))
            .collect()
    }

    fn shows(&self, place: usize, answered: &[&Answered]) -> bool {
        let [mut hits, mut misses, mut all] = [const { Vec::new() }; 3];
        for one in answered {
            let effects = self.effects(place, one.paper);
            if effects.iter().all(|&(_, is_changed)| !is_changed) {
                continue;
            }
            for ((t, is_changed), reply) in zip(effects, &one.replies) {
                all.push(is_alike(t, reply));
                match t {
                    Some(_) if is_changed => hits.push(is_alike(t, reply)),
                    None if is_changed => misses.push(is_alike(t, reply)),
                    _ => {}
                }
            }
        }
        let holds = |alike: &[bool], share: f64| {
            alike.iter().filter(|&&is| is).count() as f64 >= share * alike.len() as f64
        };
        hits.len() + misses.len() >= FEWEST_CHANGES
            && holds(&hits, PREDICTED)
            && holds(&misses, PREDICTED)
            && holds(&all, ALIKE_OVERALL)
    }

    pub fn mistakes(&self) -> impl Iterator<Item = &Mistake> {
        self.0.iter().map(|slip| &slip.mistake)
    }

    /// The mistake that changes most answers to a paper, if any does.
    pub fn behind(&self, paper: &Paper) -> Option<&Mistake> {
        let changes = |place| {
            self.effects(place, paper)
                .iter()
                .filter(|effect| effect.1)
                .count()
        };
        let (_, place) = (0..self.0.len())
            .map(|place| (changes(place), place))
            .max()
            .filter(|most| most.0 > 0)?;
        Some(&self.0[place].mistake)
    }

    /// Another right test may round where the course's is exact. So rays through edges count against a submission
    /// only if it loses the very ones that `>` for `>=` would.
    pub fn open_edges(&self, answered: &Answered) -> Option<Mistake> {
        let fits = |slip: &UsualSlip| {
            differences(&model_with(self.0.iter().chain([&slip])), &[answered], 1) == 0
        };
        let is_new = differences(&model_with(&self.0), &[answered], 1) > 0;
        open_edges()
            .into_iter()
            .find(|slip| is_new && fits(slip))
            .map(|slip| slip.mistake)
    }
}
