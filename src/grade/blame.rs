//! Says what a check's faults have been shown to be, in the light of the checks before it.

use super::battery::{BARYCENTRICS, BatteryCheck};
use super::bugs::{Bug, Faults, LOSES_HITS, SOME_WEIGHTS, UNKNOWN};
use super::symptom::Symptom;
use crate::base::numbers::{round, short};
use crate::inquiry::{Conclusion, NOT_WATERTIGHT, Shot};
use crate::judge::suspects::Part;

/// A tracer that gets this share of the plainest rays wrong would show false patterns in the others.
const BROKEN: f64 = 0.01;

/// What a check has made of its faults.
#[derive(Clone)]
pub struct Blame {
    check: &'static str,
    pub name: &'static str,
    pub text: String,
    /// The part is that of the blame as a whole.
    pub shown: Conclusion,
    /// The bug, unless a replay named the cause.
    bug: Option<&'static Bug>,
    /// The share of that check's rays that it spoilt.
    share: f64,
}

impl Blame {
    /// Whether its bug could spoil any scene, with faults in this `part`, and is not one that `check` looks for.
    pub fn may_spoil(&self, check: &BatteryCheck, part: Option<Part>) -> bool {
        let is_there = self
            .shown
            .part
            .map_or(self.name == LOSES_HITS.name, |its| Some(its) == part);
        is_there
            && self.name != NOT_WATERTIGHT
            && check.suspects.iter().all(|bug| bug.name != self.name)
    }

    /// Whether its bug may be behind faults that lie in this `part`.
    fn may_explain(&self, part: Option<Part>) -> bool {
        self.shown
            .part
            .zip(part)
            .is_none_or(|(its, own)| its == own)
    }
}

/// For any check after a first one in which the tracer is broken.
pub fn blame_first(known: &[Blame], plainest: &str) -> Option<Blame> {
    let first = known
        .first()
        .filter(|first| first.check == plainest && first.share >= BROKEN)?;
    Some(Blame {
        name: UNKNOWN.name,
        text: format!(
            "No cause is sought here while the plain rays of {} fail.",
            first.check
        ),
        shown: Conclusion::default(),
        bug: None,
        ..*first
    })
}

/// The blame for the `faults` of a check, and the place of a ray that shows it. `lost` holds them too if they
/// are lost hits, and `shown` is what an inquiry has made of them.
pub fn blame(
    check: &BatteryCheck,
    faults: &Faults,
    lost: &[Shot],
    shown: Conclusion,
    known: &[Blame],
) -> (Blame, usize) {
    let first = faults.symptoms[0].index;
    let blame_of = |name, text, shown, bug| Blame {
        check: check.name,
        name,
        text,
        shown,
        bug,
        share: faults.symptoms.len() as f64 / faults.rays as f64,
    };
    let of_lost_hits = |shown: &Conclusion| {
        format!(
            "{} {}",
            LOSES_HITS.text,
            Part::sentences(shown.part, &shown.evidence)
        )
    };
    let replayed = shown.name.filter(|_| shown.is_replayed());
    if let Some(earlier) = known.iter().find(|earlier| earlier.shown.predicts(lost))
        && replayed != Some(earlier.name)
    {
        let text = format!(
            "It loses hits that the bug which {} found would lose too.",
            earlier.check
        );
        return (
            blame_of(earlier.name, text, earlier.shown.clone(), None),
            first,
        );
    }
    if let Some(name) = replayed {
        return (blame_of(name, of_lost_hits(&shown), shown, None), first);
    }

    let (bug, taken) = most_fitting(check, faults, known);
    let part = shown.part.or(bug.implies);
    let name = shown.name.filter(|_| bug.is_vague).unwrap_or(bug.name);
    let largest =
        |measure: fn(&Symptom) -> f64| taken.iter().copied().map(measure).fold(0.0, f64::max);
    let seen = bug
        .in_kernel
        .filter(|_| faults.are_of_kernel)
        .unwrap_or(bug.text);
    let seen = seen.replace("{}", &short(round(bug.measure.map_or(0.0, largest), 2)));
    // An inquiry that has a name of its own would speak against a closer one.
    let evidence = if shown.name.is_none_or(|own| own == name) {
        shown.evidence.as_str()
    } else {
        ""
    };
    let mut text = format!("{seen} {}", Part::sentences(part, evidence));
    let mut earlier = known.iter().filter(|earlier| earlier.may_explain(part));
    if bug.is_vague && shown.name.is_none() {
        text += if part.is_some() {
            " The cause is not known more closely."
        } else {
            ""
        };
        text.extend(
            earlier
                .next()
                .map(|one| format!(" It may be the bug that {} found.", one.check)),
        );
    } else if let Some(same) = earlier.find(|earlier| earlier.name == name) {
        text = format!("As in {}: {seen}", same.check);
    }
    let example = taken.first().map_or(first, |fault| fault.index);
    (
        blame_of(name, text, Conclusion::of(part, ""), Some(bug)),
        example,
    )
}

/// The bug that fits the most of the `faults`, and those faults.
///
/// Each fault goes to the first bug that fits it: wrong weights, those that are `known` from earlier checks, those
/// that are evident, this check's suspects, and last the vague ones.
fn most_fitting<'a>(
    check: &BatteryCheck,
    faults: &Faults<'a>,
    known: &[Blame],
) -> (&'static Bug, Vec<&'a Symptom>) {
    let weights = [&SOME_WEIGHTS]
        .into_iter()
        .filter(|_| check.name != BARYCENTRICS);
    let earlier = known
        .iter()
        .filter_map(|earlier| earlier.bug)
        .filter(|bug| !bug.is_vague && !bug.is_of_its_check);
    let bugs = weights
        .chain(earlier)
        .chain([check.family.evident, check.suspects, check.family.vague].concat());
    let mut left = Vec::from_iter(faults.symptoms);
    let shares = bugs.filter(|bug| (bug.shows_in)(faults));
    let shares = Vec::from_iter(shares.map(|bug| {
        (
            bug,
            Vec::from_iter(left.extract_if(.., |fault| (bug.fits)(fault))),
        )
    }));
    // Of equal counts, the first is the closer.
    let most = shares
        .into_iter()
        .rev()
        .max_by_key(|(_, taken)| taken.len());
    most.unwrap_or((&UNKNOWN, Vec::new()))
}
