//! Two result folders, row by row.

mod change;
mod matching;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use change::{Change, SpeedChange};
use itertools::Itertools;

use crate::base::numbers::{count, counted};
use crate::base::source::InputFile;
use crate::base::words::look_up;
use crate::base::{Error, Result};
use crate::results::column::Column;
use crate::results::columns::{DEVICE, TRACER};
use crate::results::grouping::{AXES, describe, varying};
use crate::results::row::{Row, Status};
use crate::results::saved::Results;

#[derive(Debug, Clone, Default)]
pub struct CompareOptions {
    /// Leaves speed out.
    pub errors_only: bool,
    /// An axis in which matching rows may differ.
    pub across: Option<String>,
    /// By what share a time may change and still be the same.
    pub speed_tolerance: Option<f64>,
}

/// What changed between matching rows.
#[derive(Debug)]
pub struct Comparison {
    /// Reasons to distrust the comparison.
    pub warnings: Vec<String>,
    /// Each pair's name and change.
    pairs: Vec<(String, Change)>,
    /// Whether any pair was measured in both runs.
    has_compared: bool,
    /// What could not be compared. A regression could be there.
    gaps: Vec<String>,
}

pub fn compare(old: &Results, new: &Results, options: &CompareOptions) -> Result<Comparison> {
    let axes = || AXES.iter().map(|&axis| (axis.name, axis));
    let axis_named = |name: &String| look_up("axis", &name.replace('-', "_"), axes());
    let across = options.across.as_ref().map(axis_named).transpose()?;
    let mut pairs = matching::pairs(&old.rows, &new.rows, across)?;
    let mut warnings = warnings(old, new, &pairs, across);
    pairs.retain(|pair| pair.iter().any(|row| row.is_measured()));
    let change = |&[old, new]: &[&Row; 2]| Change::between(old, new, options);
    let changes = Vec::from_iter(pairs.iter().map(change));
    let rows: Vec<&Row> = old.rows.iter().chain(&new.rows).collect();
    let varying = varying(&AXES, &rows);
    let gaps = gaps([old, new], &pairs, &changes, &varying, options);
    let has_compared = pairs
        .iter()
        .any(|pair| pair.iter().all(|row| row.is_measured()));
    let names = pairs.iter().map(|[old, new]| name(old, new, &varying));
    let pairs = Vec::from_iter(names.zip(changes));
    if !options.errors_only && !pairs.is_empty() && pairs.iter().all(|pair| pair.1.speed.is_none())
    {
        warnings.push("no row is timed in both folders, so only errors are compared".into());
    }
    Ok(Comparison {
        warnings,
        pairs,
        gaps,
        has_compared,
    })
}

/// Each run that is unfinished, each row that failed, and each old row whose errors or speed nothing is
/// compared with.
fn gaps(
    [old, new]: [&Results; 2],
    pairs: &[[&Row; 2]],
    changes: &[Change],
    varying: &[Column],
    options: &CompareOptions,
) -> Vec<String> {
    // An experiment may leave some of its sweeps untimed, but not all of them.
    let has_times = old.rows.iter().any(|row| row.time_ms.is_some());
    let mut matched: BTreeMap<*const Row, Option<&str>> = BTreeMap::new();
    for (&[old, new], change) in pairs.iter().zip(changes) {
        let needs_time = !options.errors_only && (old.time_ms.is_some() || !has_times);
        // `bounce` rays show acne and leaks without any true hit.
        let lack = if new.true_hits == Some(0) && !new.is_bounce() {
            Some("has no true hits, so a tracer that always misses would be right")
        } else if new.is_measured() && old.faults.is_some() != new.faults.is_some() {
            Some("has a count of faults in only one run; measure both with the same release")
        } else if needs_time && change.speed.is_none() {
            Some("is not timed in both runs; --errors-only leaves speed out")
        } else {
            change.doubt
        };
        let known = matched.entry(old).or_default();
        *known = known.or(lack);
    }

    let mut gaps = Vec::new();
    for (run, label) in [(old, "old"), (new, "new")] {
        if let pending @ 1.. = run.manifest.planned_rows.saturating_sub(run.rows.len()) {
            let pending = counted(pending as u64, "row");
            gaps.push(format!(
                "the {label} run is unfinished, with {pending} to go"
            ));
        }
        for row in &run.rows {
            let lack = match row.status.known() {
                Some(Status::Failed) => Some("failed"),
                None => Some("has a status that this release does not know"),
                Some(Status::Ok) if std::ptr::eq(run, old) => {
                    let of_match = matched.get(&std::ptr::from_ref(row));
                    *of_match.unwrap_or(&Some("has no match in the new run"))
                }
                _ => None,
            };
            gaps.extend(lack.map(|lack| {
                let name = name(row, row, varying);
                format!("row {} of the {label} run ({name}) {lack}", row.row)
            }));
        }
    }
    gaps
}

/// What tells a pair from the others, and its two rows from each other.
fn name(old: &Row, new: &Row, varying: &[Column]) -> String {
    let (same, changed): (Vec<Column>, Vec<Column>) = varying
        .iter()
        .partition(|axis| axis.value(old) == axis.value(new));
    let mut parts = vec![describe(new, &same)];
    parts.retain(|part| !part.is_empty());
    if !changed.is_empty() {
        let [before, after] = [old, new].map(|row| describe(row, &changed));
        parts.push(format!("{before} → {after}"));
    }
    if parts.is_empty() {
        new.scene.to_string()
    } else {
        parts.join("; ")
    }
}

fn warnings(
    old: &Results,
    new: &Results,
    pairs: &[[&Row; 2]],
    across: Option<Column>,
) -> Vec<String> {
    let mut warnings = Vec::new();
    let is_asked_for =
        |rows: &[&Row; 2]| across == Some(TRACER) && rows.iter().any(|row| row.is_users());
    let moved = pairs
        .iter()
        .find(|rows| rows[0].device != rows[1].device && !is_asked_for(rows));
    if let Some([old, new]) = moved.filter(|_| across != Some(DEVICE)) {
        warnings.push(format!(
            "the devices differ ({} and {}), which changes speed, and errors too unless the arithmetic is strict",
            old.device, new.device
        ));
    }
    let is_idle = |pair: &&[&Row; 2]| !pair.iter().any(|row| row.is_measured());
    if let idle @ 1.. = pairs.iter().filter(is_idle).count() as u64 {
        warnings.push(format!("neither run measured {}", counted(idle, "row")));
    }
    let [before, after] = [old, new].map(|run| &run.manifest.version);
    if before != after {
        warnings.push(format!(
            "the runs are from raygauge {before} and {after}, whose rules for faults may differ; see CHANGELOG.md"
        ));
    }
    for device in &new.manifest.devices {
        let mut known = old.manifest.devices.iter();
        let before =
            known.find(|before| before.name == device.name && before.driver != device.driver);
        warnings.extend(before.map(|before| {
            format!(
                "the driver of {} changed from {} to {}",
                device.name, before.driver, device.driver
            )
        }));
    }
    let file_name = |path: &'_ str| path.rsplit(['/', '\\']).next().map(str::to_owned);
    for InputFile { path, sha256 } in &new.manifest.inputs {
        let mut namesakes = Vec::from_iter(&old.manifest.inputs);
        namesakes.retain(|before| file_name(&before.path) == file_name(path));
        if !namesakes.is_empty() && namesakes.iter().all(|before| before.sha256 != *sha256) {
            warnings.push(format!(
                "the contents of {path} differ between the two runs"
            ));
        }
    }
    for (side, (folder, label)) in [(old, "old"), (new, "new")].into_iter().enumerate() {
        let matched = pairs.iter().map(|pair| std::ptr::from_ref(pair[side]));
        if let unmatched @ 1.. = folder.rows.len() - matched.unique().count() {
            let rows = counted(unmatched as u64, "row");
            warnings.push(format!("{rows} of the {label} run had no match"));
        }
        if folder.rows.len() < folder.manifest.planned_rows {
            warnings.push(format!("the {label} run is unfinished"));
        }
        let drift = folder.manifest.drift.as_ref();
        if drift.is_some_and(|drift| drift.significant) {
            warnings.push(format!("the timing of the {label} run drifted"));
        }
    }
    warnings
}

impl Comparison {
    /// Fails on a regression, and where there is too little to rule one out.
    pub fn check(&self) -> Result<()> {
        let mut regressions = self.pairs.iter().filter(|pair| pair.1.is_regression());
        let fault = if let Some((name, change)) = regressions.next() {
            let rows = counted(1 + regressions.count() as u64, "row");
            format!("{rows} regressed; the first is {name}: {change}")
        } else if !self.has_compared {
            "no measured rows match; to match rows that differ in one axis, name it with --across"
                .into()
        } else if let [gap, others @ ..] = &self.gaps[..] {
            let others = match others.len() as u64 {
                0 => String::new(),
                others => format!(" (the first of {} gaps)", count(others + 1)),
            };
            format!("not everything could be compared{others}: {gap}")
        } else {
            return Ok(());
        };
        Err(Error::Failed(fault))
    }
}

impl Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths = self.pairs.iter().map(|pair| pair.0.chars().count());
        let width = widths.max().unwrap_or(0).min(100);
        for (name, change) in &self.pairs {
            writeln!(formatter, "{name:width$}  {change}")?;
        }
        let rows = counted(self.pairs.len() as u64, "row");
        write!(formatter, "{rows} matched: ")?;
        let speeds = self.pairs.iter().flat_map(|pair| pair.1.speed).counts();
        for speed in SpeedChange::ALL {
            if let Some(&rows) = speeds.get(speed) {
                write!(formatter, "{} {speed}, ", count(rows as u64))?;
            }
        }
        let worse = self
            .pairs
            .iter()
            .filter(|pair| pair.1.is_less_right)
            .count();
        write!(formatter, "{} with more errors.", count(worse as u64))
    }
}
