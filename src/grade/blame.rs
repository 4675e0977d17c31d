//! Chooses the bug that a check's faults point to, in the light of the checks before it.

use super::battery::{BARYCENTRICS, BATTERY, BatteryCheck};
use super::bugs::{Bug, EVIDENT, Faults, SOME_WEIGHTS, UNKNOWN, VAGUE};
use super::symptom::Symptom;
use crate::base::numbers::{round, short};

/// A known bug does not account for faults that lie this many times past its threshold or, if it has
/// none, that are this many times as common as it was. There is then a second bug.
const MOST_GROWTH: f64 = 4.0;
/// A tracer that gets this share of the plainest rays wrong would show false patterns in the others.
const BROKEN: f64 = 0.01;

/// A bug that a check has named.
#[derive(Clone, Copy)]
pub struct Blame {
    pub bug: &'static Bug,
    /// The first check to name it.
    check: &'static str,
    /// The share of that check's rays that it spoilt.
    share: f64,
    /// The largest value of its measure among them.
    threshold: Option<f64>,
}

impl Blame {
    /// What the line of `check` says of it.
    pub fn text(&self, check: &str, is_kernel: bool) -> String {
        let text = self.bug.in_kernel.filter(|_| is_kernel);
        let threshold = short(round(self.threshold.unwrap_or_default(), 2));
        let text = text.unwrap_or(self.bug.text).replace("{}", &threshold);
        match self.check == check {
            true => text,
            false => format!("This is probably the bug that {} found: {text}", self.check),
        }
    }

    fn spoils_everything(&self) -> bool {
        self.check == BATTERY[0].name && self.share >= BROKEN
    }

    fn accounts_for(&self, fault: &Symptom) -> bool {
        let measure = self.bug.measure.map(|measure| measure(fault));
        (self.bug.fits)(fault) && measure <= self.threshold.map(|known| MOST_GROWTH * known)
    }
}

/// The bug that accounts for the most `faults` among the `rays` of a check, and one of those faults.
///
/// Each fault goes to the first bug that fits it: wrong weights, those that are `known` from earlier checks, those
/// that are evident, this check's suspects, and last the vague ones.
pub fn blame<'a>(
    check: &BatteryCheck,
    faults: &Faults<'a>,
    rays: usize,
    known: &[Blame],
) -> (Blame, Option<&'a Symptom>) {
    if let Some(first) = known.first().filter(|first| first.spoils_everything()) {
        return (*first, None);
    }
    let share_of = |taken: &[&Symptom]| taken.len() as f64 / rays as f64;
    let naming = |bug: &'static Bug, taken: &[&Symptom]| {
        let largest =
            |measure: fn(&Symptom) -> f64| taken.iter().copied().map(measure).fold(0.0, f64::max);
        Blame {
            bug,
            check: check.name,
            share: share_of(taken),
            threshold: bug.measure.map(largest),
        }
    };
    let mut left = Vec::from_iter(faults.symptoms);
    let mut shares = Vec::new();
    if check.name != BARYCENTRICS {
        let taken = Vec::from_iter(left.extract_if(.., |fault| (SOME_WEIGHTS.fits)(fault)));
        shares.push((naming(&SOME_WEIGHTS, &taken), taken));
    }
    for earlier in known {
        let (taken, rest): (Vec<_>, Vec<_>) =
            left.iter().partition(|fault| earlier.accounts_for(fault));
        if earlier.threshold.is_some() || share_of(&taken) <= MOST_GROWTH * earlier.share {
            shares.push((*earlier, taken));
            left = rest;
        }
    }
    let new = [EVIDENT, check.suspects, VAGUE].concat();
    for bug in new.into_iter().filter(|bug| (bug.shows_in)(faults)) {
        let taken = Vec::from_iter(left.extract_if(.., |fault| (bug.fits)(fault)));
        shares.push((naming(bug, &taken), taken));
    }
    shares.retain(|(_, taken)| !taken.is_empty());
    // Of equal counts, the first is the likelier.
    match shares
        .into_iter()
        .rev()
        .max_by_key(|(_, taken)| taken.len())
    {
        Some((blame, taken)) => (blame, taken.first().copied()),
        None => (naming(&UNKNOWN, &[]), None),
    }
}
