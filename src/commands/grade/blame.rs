//! Chooses the bug that a check's faults point to, in the light of the checks before it.

use super::bugs::{Bug, EVIDENT, Faults, UNKNOWN, VAGUE};
use super::symptom::Symptom;
use crate::base::numbers::{round, short};

/// A known bug does not account for faults that lie this many times past its threshold or, if it has
/// none, that are this many times as common as it was. There is then a second bug.
const MOST_GROWTH: f64 = 4.0;

/// A bug that a check has named.
#[derive(Clone, Copy)]
pub struct Blame {
    pub bug: &'static Bug,
    /// The share of that check's rays that it spoilt.
    share: f64,
    /// The largest value of its measure among them.
    threshold: Option<f64>,
}

impl Blame {
    pub fn text(&self, is_kernel: bool) -> String {
        let text = self.bug.in_kernel.filter(|_| is_kernel);
        let threshold = short(round(self.threshold.unwrap_or_default(), 2));
        text.unwrap_or(self.bug.text).replace("{}", &threshold)
    }

    fn accounts_for(&self, fault: &Symptom) -> bool {
        let measure = self.bug.measure.map(|measure| measure(fault));
        (self.bug.fits)(fault) && measure <= self.threshold.map(|known| MOST_GROWTH * known)
    }
}

/// The bug that accounts for the most `faults` among so many `rays`, and the place of one of them.
///
/// Each fault goes to the first bug that fits it: those that are `known` from earlier checks, those
/// that are evident, this check's `suspects`, and last the vague ones.
pub fn blame<'a>(
    faults: &Faults<'a>,
    rays: usize,
    known: &[Blame],
    suspects: &[&'static Bug],
) -> (Blame, Option<&'a Symptom>) {
    let share_of = |taken: &[&Symptom]| taken.len() as f64 / rays as f64;
    let mut left = Vec::from_iter(faults.symptoms);
    let mut shares = Vec::new();
    for earlier in known {
        let (taken, rest): (Vec<_>, Vec<_>) =
            left.iter().partition(|fault| earlier.accounts_for(fault));
        if earlier.threshold.is_some() || share_of(&taken) <= MOST_GROWTH * earlier.share {
            shares.push((*earlier, taken));
            left = rest;
        }
    }
    for &bug in [EVIDENT, suspects, VAGUE]
        .concat()
        .iter()
        .filter(|bug| (bug.shows_in)(faults))
    {
        let taken: Vec<_> = left.extract_if(.., |fault| (bug.fits)(fault)).collect();
        let largest =
            |measure: fn(&Symptom) -> f64| taken.iter().copied().map(measure).fold(0.0, f64::max);
        let blame = Blame {
            bug,
            share: share_of(&taken),
            threshold: bug.measure.map(largest),
        };
        shares.push((blame, taken));
    }
    let unknown = Blame {
        bug: &UNKNOWN,
        share: 0.0,
        threshold: None,
    };
    // Of equal counts, the first is the likelier.
    let most = shares
        .into_iter()
        .rev()
        .max_by_key(|(_, taken)| taken.len());
    most.map_or((unknown, None), |(blame, taken)| {
        (blame, taken.first().copied())
    })
}
