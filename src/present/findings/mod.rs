//! What a study found, in plain sentences. Every number is computed from the rows.
//!
//! Each [`Topic`] has a module that finds its answer, the cause, and what to do.

mod acne;
mod collapse;
mod conditions;
mod cracks;
mod details;
mod epsilon;
mod faults;
mod fit;
mod kernels;
mod limits;
mod overtaking;
mod phrases;
mod quote;
mod rounding;
mod spawn_methods;
mod speed;
#[cfg(test)]
mod tests;
mod text;
mod warnings;

use std::collections::BTreeSet;

pub use self::acne::{ACNE_AND_LEAK, acne_and_leaks};
pub use self::collapse::too_coarse;
use self::conditions::Conditions;
pub use self::phrases::{loss, misplacement};
pub use self::text::{Finding, Findings};
pub use self::warnings::{warning_counts, without_advice};
use super::names::is_built_in;
use super::onset::{NOTICEABLE, highest};
use crate::base::numbers::count;
use crate::plan::outline::Topic;
use crate::results::column::Column;
use crate::results::columns::{FAULT_RATE, ROUNDING_RATE, TRIANGLES};
use crate::results::grouping::AXES;
use crate::results::overlay::overlay;
use crate::results::row::Row;
use crate::results::saved::Results;

/// The most lines of any one sort.
const MOST_LINES: usize = 8;

/// A topic's answer, before it has its place among the others.
struct Draft<'a> {
    topic: Topic,
    /// The answer in one sentence.
    claim: String,
    /// The figures, the cause, and what to do.
    sentences: Vec<String>,
    /// The same question for other kernels, tracers or settings.
    more: Vec<String>,
    conditions: Conditions<'a>,
    /// The rows that it accounts for.
    covers: Vec<&'a Row>,
}

impl<'a> Draft<'a> {
    fn new(topic: Topic, claim: impl Into<String>, conditions: Conditions<'a>) -> Self {
        Self {
            topic,
            claim: claim.into(),
            sentences: Vec::new(),
            more: Vec::new(),
            conditions,
            covers: Vec::new(),
        }
    }
}

/// The findings of these folders together.
pub fn of(results: &[Results]) -> Findings {
    let all = overlay(results);
    let measured = MeasuredRows::new(&all, results);
    let asked = results.iter().find_map(|folder| {
        let manifest = &folder.manifest;
        let topic = manifest.outline.topic.as_ref();
        topic
            .and_then(|topic| topic.known())
            .or(manifest.quote.then_some(Topic::Speed))
    });
    let drafts = drafts(&measured, asked);

    let usual = drafts.first().map(|lead| lead.conditions.clone());
    let finish = |(place, draft): (usize, Draft)| Finding {
        topic: draft.topic,
        conditions: match &usual {
            Some(usual) if place > 0 => draft.conditions.apart_from(usual),
            _ => draft.conditions.in_full(&measured.rows),
        },
        claim: draft.claim,
        sentences: draft.sentences,
        more: abridged(draft.more),
    };
    let quoted = results.iter().filter(|folder| folder.manifest.quote);
    Findings {
        topics: drafts.into_iter().enumerate().map(finish).collect(),
        warnings: warnings::lines(&all, results),
        details: usual
            .iter()
            .flat_map(|usual| details::lines(&measured, usual))
            .collect(),
        quotes: quoted.flat_map(quote::quotes).collect(),
    }
}

/// Every topic that the rows have something to say on: the one `asked` for, and then the most telling.
fn drafts<'a>(measured: &MeasuredRows<'a>, asked: Option<Topic>) -> Vec<Draft<'a>> {
    let (errors, trifles) = on_wrong_answers(measured, asked);
    let sweeps_triangles = measured.varying.contains(&TRIANGLES);
    let (race, single_heat): (Vec<_>, Vec<_>) = overtaking::draft(measured)
        .into_iter()
        .partition(|_| sweeps_triangles);
    // Acne means little where the tracer itself is at fault.
    let is_broken = |row: &&Row| row.is_bounce() && FAULT_RATE.number(row) >= Some(NOTICEABLE);
    let place = if measured.rows.iter().any(is_broken) {
        errors.len()
    } else {
        0
    };
    let mut drafts = errors;
    drafts.splice(place..place, acne::draft(measured));
    drafts.extend(race);
    drafts.extend(
        kernels::draft(measured)
            .into_iter()
            .chain(speed::draft(measured)),
    );
    drafts.extend(single_heat.into_iter().chain(trifles));
    drafts.sort_by_key(|draft| Some(draft.topic) != asked);

    // These two answers take in the rows of others, which would then only repeat them.
    let broad = drafts.first().filter(|lead| {
        [Topic::Faults, Topic::Kernels].contains(&lead.topic) && Some(lead.topic) == asked
    });
    let told = numbers(broad.iter().flat_map(|lead| &lead.covers));
    drafts.retain(|draft| {
        Some(draft.topic) == asked
            || draft.covers.is_empty()
            || !numbers(&draft.covers).is_subset(&told)
    });
    drafts
}

/// The findings on wrong answers that matter, and one on trifles if there is nothing else to say.
fn on_wrong_answers<'a>(
    measured: &MeasuredRows<'a>,
    asked: Option<Topic>,
) -> (Vec<Draft<'a>>, Option<Draft<'a>>) {
    let judged = measured.with_only(Row::has_telling_loss);
    let causes = [
        epsilon::draft,
        limits::of_scale,
        limits::of_distance,
        cracks::draft,
    ];
    let mut errors = Vec::from_iter(causes.iter().filter_map(|draft| draft(&judged)));
    let covered = numbers(errors.iter().flat_map(|draft| &draft.covers));
    let rest = judged.with_only(|row| !covered.contains(&row.row));

    let wants = |topic| asked == Some(topic);
    let mut faults = faults::draft(if wants(Topic::Faults) { &judged } else { &rest });
    if let Some(faults) = faults.take_if(|draft| wants(Topic::Faults) || faults::is_telling(draft))
    {
        // A fault of a user's own test is the news, however rare.
        let row = faults.conditions.row;
        let rate = |draft: &Draft| {
            highest(&draft.covers, FAULT_RATE).and_then(|row| FAULT_RATE.number(row))
        };
        let leads = !is_built_in(row) || errors.iter().all(|other| rate(other) < rate(&faults));
        errors.insert(if leads { 0 } else { errors.len() }, faults);
    }
    errors.extend(collapse::draft(measured));
    let rounded =
        rest.with_only(|row| !row.is_bounce() && ROUNDING_RATE.number(row) >= Some(NOTICEABLE));
    let is_quiet = errors.is_empty() && faults.is_none();
    match is_quiet || wants(Topic::Rounding) {
        true => (errors, rounding::draft(&judged, true)),
        false => {
            errors.extend(rounding::draft(&rounded, false));
            let is_alone = errors.is_empty() && !measured.rows.iter().any(|row| row.is_bounce());
            (errors, faults.filter(|_| is_alone))
        }
    }
}

fn numbers<'a>(rows: impl IntoIterator<Item = &'a &'a Row>) -> BTreeSet<usize> {
    rows.into_iter().map(|row| row.row).collect()
}

#[derive(Clone)]
struct MeasuredRows<'a> {
    rows: Vec<&'a Row>,
    varying: Vec<Column>,
    /// The rows as they were saved, if they are all of one folder.
    saved: Option<&'a [Row]>,
}

impl<'a> MeasuredRows<'a> {
    fn new(all: &'a [Row], results: &'a [Results]) -> Self {
        let rows = Vec::from_iter(all.iter().filter(|row| row.is_measured()));
        Self {
            varying: AXES
                .iter()
                .copied()
                .filter(|axis| axis.varies(&rows))
                .collect(),
            saved: results
                .first()
                .filter(|_| results.len() == 1)
                .map(|only| &only.rows[..]),
            rows,
        }
    }

    fn with_only(&self, test: impl Fn(&Row) -> bool) -> Self {
        Self {
            rows: self.such_that(test),
            ..self.clone()
        }
    }

    fn such_that(&self, test: impl Fn(&Row) -> bool) -> Vec<&'a Row> {
        self.rows.iter().copied().filter(|row| test(row)).collect()
    }
}

/// At most [`MOST_LINES`] lines, and then how many more there are.
fn abridged(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LINES {
        let more = lines.len() - MOST_LINES;
        lines.truncate(MOST_LINES);
        lines.push(format!(
            "results.csv has {} more like these.",
            count(more as u64)
        ));
    }
    lines
}
