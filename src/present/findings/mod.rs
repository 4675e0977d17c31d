//! What a study found, in plain sentences. Every number is computed from the rows.
//!
//! Each [`Topic`] has a module that finds its answer, the cause, and what to do. A chart's title is
//! the finding of its own rows, and is made of the same sentences.

mod acne;
mod chart;
mod collapse;
mod conditions;
mod cracks;
mod details;
mod epsilon;
mod factor;
mod faults;
mod finding;
mod fit;
mod kernels;
mod limits;
mod overtaking;
mod parity;
mod phrases;
mod quote;
mod rates;
mod rounding;
mod spawn_methods;
mod speed;
mod spheres;
#[cfg(test)]
mod tests;

mod warnings;
mod wording;

use std::collections::BTreeSet;

use itertools::Itertools;

pub use self::acne::{ACNE_AND_LEAK, acne_and_leaks};
pub use self::chart::title_of;
pub use self::collapse::too_coarse;
use self::conditions::Conditions;
pub use self::finding::{Finding, Findings};
pub use self::parity::how_wrong;
pub use self::phrases::{loss, misplacement};
pub use self::rates::fault_share;
pub use self::warnings::{doubts, without_advice};
use super::names::is_built_in;
use super::onset::{NOTICEABLE, highest};
use crate::base::numbers::count;
use crate::plan::outline::Topic;
use crate::results::column::Column;
use crate::results::columns::{FAULT_RATE, ROUNDING_RATE};
use crate::results::grouping::{AXES, Rows, varying};
use crate::results::overlay::overlay;
use crate::results::row::Row;
use crate::results::saved::Results;

/// The most lines of any one sort.
const MOST_LINES: usize = 8;

/// A topic's answer, before it has its place among the others.
struct Draft<'a> {
    finding: Finding,
    conditions: Conditions<'a>,
    /// The rows that it accounts for.
    covers: Vec<&'a Row>,
}

impl<'a> Draft<'a> {
    fn new(topic: Topic, claim: &str, sentences: Vec<String>, conditions: Conditions<'a>) -> Self {
        let finding = Finding {
            topic: Some(topic),
            sentences,
            ..Finding::under(topic.heading(), claim.into())
        };
        Self {
            finding,
            conditions,
            covers: Vec::new(),
        }
    }

    fn with_more(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.finding.more = abridged(lines.into_iter().collect());
        self
    }

    fn covering(self, covers: Vec<&'a Row>) -> Self {
        Self { covers, ..self }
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
        row: measured.saved_number(draft.conditions.row),
        conditions: match &usual {
            Some(usual) if place > 0 => draft.conditions.apart_from(usual),
            _ => draft.conditions.in_full(&measured.rows),
        },
        ..draft.finding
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
    // Acne means little where the tracer itself is at fault.
    let is_broken = |row: &Row| row.is_bounce() && FAULT_RATE.number(row) >= Some(NOTICEABLE);
    let mut drafts = errors;
    drafts.splice(
        ..0,
        parity::draft(measured)
            .into_iter()
            .chain(spheres::draft(measured)),
    );
    match acne::draft(measured) {
        Some(acne) if !measured.any(is_broken) => drafts.insert(0, acne),
        acne => drafts.extend(acne),
    }
    // Whoever times a tree beside our loop asks how much faster it is.
    drafts.splice(..0, overtaking::draft(measured));
    let speeds = [kernels::draft(measured), speed::draft(measured)];
    drafts.extend(speeds.into_iter().flatten().chain(trifles));
    drafts.sort_by_key(|draft| draft.finding.topic != asked);

    // These two answers take in the rows of others, which would then only repeat them.
    let broad = drafts.first().filter(|lead| {
        matches!(asked, Some(Topic::Faults | Topic::Kernels)) && lead.finding.topic == asked
    });
    let told = numbers(broad.iter().flat_map(|lead| &lead.covers));
    drafts.retain(|draft| {
        draft.finding.topic == asked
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
    let judged = measured
        .with_only(|row| row.has_telling_loss() && !row.has_counts() && !row.has_only_spheres());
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
            let is_alone = errors.is_empty() && !measured.any(Row::is_bounce);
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
    /// The rows are theirs in turn, numbered anew.
    folders: &'a [Results],
}

impl<'a> MeasuredRows<'a> {
    fn new(all: &'a [Row], results: &'a [Results]) -> Self {
        let rows = Vec::from_iter(all.iter().filter(|row| row.is_measured()));

        Self {
            varying: varying(&AXES, &rows),
            folders: results,
            rows,
        }
    }

    fn with_only(&self, test: impl Fn(&Row) -> bool) -> Self {
        Self {
            rows: self.such_that(test),
            ..self.clone()
        }
    }

    /// The number that a row has in its folder, if there is only one folder.
    fn saved_number(&self, row: &Row) -> Option<usize> {
        let only = self.folders.iter().exactly_one().ok()?;
        Some(only.rows.get(row.row)?.row)
    }

    /// The place of the folder that a row is from.
    fn folder_of(&self, row: &Row) -> Option<usize> {
        let mut end = 0;
        self.folders.iter().position(|folder| {
            end += folder.rows.len();
            row.row < end
        })
    }
}

impl<'a> std::ops::Deref for MeasuredRows<'a> {
    type Target = [&'a Row];

    fn deref(&self) -> &Self::Target {
        &self.rows
    }
}

/// At most [`MOST_LINES`] lines, and then how many more there are.
fn abridged(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LINES {
        let more = count((lines.len() - MOST_LINES) as u64);
        lines.truncate(MOST_LINES);
        lines.push(format!("results.csv has {more} more like these."));
    }
    lines
}
