//! An audit's short plain answer. It leads with what to do, and leaves out what did not happen.

use std::fmt::{self, Display, Formatter};

use itertools::{Itertools, chain};

use super::answer::{Audit, Cracks, EngineLoss, KernelLoss, SafeLimit, Seams, Traced};
use super::search::Limit;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, short};
use crate::commands::check::Obstacle;
use crate::plan::axes::Configuration;
use crate::plan::axis::Level;
use crate::present::findings::Finding;
use crate::results::column::Column;
use crate::results::columns::{CULL, DIRECTION_LENGTH, LOSS, QUERY, RAYS, VIEW_DISTANCE};
use crate::results::grouping::{describe, is_usual};
use crate::results::row::Row;

const OTHER_UNITS: &str = ". The thresholds of Bevy, Jolt and Godot's segment test are in other \
    units, and do not carry over.";

/// `0.22% (0.17% to 0.27%)`, or a bound.
pub fn rate_or_bound(rate: Column, row: &Row) -> String {
    let Some(share) = rate.share(row) else {
        return "no true hits".into();
    };
    let [low, high] = share.interval().map(|end| Typed.percent(end));
    match share.events {
        0 => format!("none (under {high})"),
        _ => format!("{} ({low} to {high})", Typed.percent(share.rate())),
    }
}

impl Traced {
    fn brief(&self) -> String {
        let lost = rate_or_bound(LOSS, self);
        match self.misplaced() {
            Some(share) => format!("{lost}, with {} misplaced", Typed.percent(share.rate())),
            None => lost,
        }
    }

    fn with_aim(&self) -> String {
        self.brief() + self.aimed_at.phrase()
    }

    fn in_full(&self) -> String {
        let mut text = match self.true_hits {
            Some(hits @ 1..) => format!("{} in {}", self.brief(), counted(hits, "true hit")),
            _ => "unknown, since no ray truly hits".into(),
        };
        text += self.aimed_at.phrase();
        if let Some(accepted @ 1..) = self.false_acceptances {
            let rays = counted(self.ray_count, "ray");
            text += &format!("; {} in {rays}", counted(accepted, "false hit"));
        }
        text
    }
}

impl Obstacle {
    /// It follows the end of a range.
    pub fn aside(self) -> &'static str {
        match self {
            Self::Loss => "",
            Self::Collapsed => " (then triangles may collapse)",
            Self::NeverHittable => " (then triangles may vanish)",
            Self::Seams => " (then seams open)",
            Self::Acne => " (then acne sets in)",
            Self::Leaks => " (then leaks set in)",
            Self::TooFewHits => " (then too few rays hit to tell)",
            Self::EndOfSearch => " (the search ends there)",
        }
    }
}

impl Limit {
    fn brief(&self) -> String {
        format!("{}{}", short(self.value), self.limited_by.aside())
    }
}

impl Seams {
    fn describe(&self) -> String {
        let share = match self.passed_through {
            0 => "None".into(),
            _ => Typed.percent(self.pass_through_rate),
        };
        let places = counted(self.count, "place");
        let gap = short(self.widest_gap);
        format!(
            "open edges lie along each other in {places}, with a widest gap of {gap}. {share} of the rays aimed there truly pass through."
        )
    }
}

impl Audit {
    pub fn findings(&self) -> Vec<Finding> {
        let failure = self.failures.iter().take(1).map(|first| first.why.clone());
        let mut findings = vec![Finding::under("Use", self.advice()), self.on_safe_ranges()];
        findings.extend(Finding::of_lines("Not safe now", failure));
        findings.extend(self.on_triangles());
        findings.extend(self.on_losses());
        findings.extend(self.on_joins());
        findings.extend(
            self.on_other_tests()
                .filter(|_| self.loss.true_hits > Some(0)),
        );
        findings.extend(self.on_bounces());
        findings
    }

    fn on_losses(&self) -> impl Iterator<Item = Finding> {
        let mut own = self.loss.in_full();
        let mut at_zero = self.loss_at_zero.as_ref().map(Traced::in_full);
        if at_zero.take_if(|at_zero| *at_zero == own).is_some() {
            own += ", as at epsilon 0";
        }
        let small = self
            .small_losses
            .iter()
            .filter(|loss| loss.wrong_answers() > Some(0));
        chain!(
            [Finding::under("Hits lost", own)],
            Finding::of_lines("At epsilon 0", at_zero),
            Finding::of_lines("Small parts", small.map(Traced::in_full)),
        )
    }

    fn on_triangles(&self) -> impl Iterator<Item = Finding> {
        let all = counted(self.triangles, "triangle");
        let kind = |heading, found, meaning| {
            let text = format!("{} of {all}, {meaning}", count(found));
            (found > 0).then(|| Finding::under(heading, text))
        };
        let small = self.never_hittable.unwrap_or(0);
        chain!(
            kind(
                "Never hittable",
                small,
                "too small for this epsilon from any angle"
            ),
            kind(
                "Collapsed",
                self.collapsed,
                "flattened by rounding to f32; no rate here sees them"
            ),
            kind("Degenerate", self.degenerate, "without area in the file"),
        )
    }

    fn on_joins(&self) -> impl Iterator<Item = Finding> {
        let even = self.epsilon.map_or("", |_| ", even at epsilon 0,");
        let losses = |cracks: &Cracks| [&cracks.loss, &cracks.watertight].map(Traced::brief);
        let cracks = match self.cracks.as_ref().map(losses) {
            None => "none, since no edge is shared".into(),
            Some([own, tight]) if own == tight => format!("rays at shared edges lose {own}"),
            Some([own, tight]) => {
                format!("rays at shared edges lose{even} {own}; watertight loses {tight}")
            }
        };
        let holes = format!("{}; no kernel closes a hole", count(self.open_edges));
        chain!(
            [Finding::under("Cracks", cracks)],
            Finding::of_lines("Seams", self.seams.as_ref().map(Seams::describe)),
            (self.open_edges > 0).then(|| Finding::under("Open edges", holes)),
            [Finding::under(
                "Point in mesh",
                self.point_in_mesh.describe(&self.kernel)
            )],
        )
    }

    fn on_safe_ranges(&self) -> Finding {
        let end = |limit: &Option<SafeLimit>| limit.as_ref().map(|limit| limit.end.brief());
        let range = |name, range: Option<String>| match range {
            Some(range) => format!("{name} {range}"),
            None => format!("{name}: none confirmed"),
        };
        let epsilons = end(&self.largest_epsilon).map(|most| match self.smallest_epsilon {
            Some(least) if least > 0.0 => format!("{} to {most}", short(least)),
            _ => format!("up to {most}"),
        });
        let scales = end(&self.smallest_scale).zip(end(&self.largest_scale));
        let scales = scales.map(|(least, most)| format!("{least} to {most}"));
        let offsets = end(&self.largest_offset).map(|most| format!("up to {most}"));
        let mut ranges = chain(
            self.epsilon.map(|_| range("epsilon", epsilons)),
            [
                range("scales", scales),
                range("distance from the origin", offsets),
            ],
        );
        let mut safe = Finding::under("Safe", ranges.join("; ") + ".");
        safe.sentences.push(match self.checks_spawn {
            true => "Safe means that --check passes, for first hits, acne and leaks.".into(),
            false => "Safe means that --check passes, which is about first hits only.".into(),
        });
        if self.may_collapse > 0 {
            let thin = counted(self.may_collapse, "triangle");
            safe.more.push(format!("rounding could flatten {thin} at any scale; --max-collapsed and --max-never-hittable can allow that"));
        }
        if let Some(seams) = &self.seams
            && seams.may_open
            && seams.passed_through == 0
        {
            let count = seams.count;
            safe.more.push(format!(
                "rounding could open a seam at any scale; --max-seams {count} allows that"
            ));
        }
        safe.more.retain(|_| self.smallest_scale.is_none());
        safe
    }

    /// Neighbouring thresholds that lose the same share a line.
    fn on_other_tests(&self) -> impl Iterator<Item = Finding> {
        let of_group = |group: &[EngineLoss]| {
            let users = group.iter().map(|engine| engine.used_by).join(", ");
            let ends = [&group[0], &group[group.len() - 1]].map(|end| short(end.epsilon));
            let thresholds = ends.iter().dedup().join(" down to ");
            let loss = group[0].loss.with_aim();
            format!("lesson at {thresholds} loses {loss}: {users}")
        };
        let groups = self
            .engines
            .chunk_by(|a, b| a.loss.brief() == b.loss.brief());
        let mut engines = Vec::from_iter(groups.map(of_group));
        if let Some(last) = engines.last_mut() {
            *last += OTHER_UNITS;
        }
        let kernel =
            |other: &KernelLoss| format!("{} loses {}", other.kernel, other.loss.with_aim());
        let kernels = self.other_kernels.iter().map(kernel).join("; ");
        let are_needed = !self.failures.is_empty() && !kernels.is_empty();
        let kernels = are_needed.then(|| Finding::under("Kernels", kernels));
        chain(Finding::of_lines("Engines", engines), kernels)
    }
}

impl Display for Audit {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{}", self.subject)?;
        for finding in &self.findings {
            writeln!(
                formatter,
                "  {:<16}{}",
                finding.heading,
                finding.paragraph()
            )?;
            for line in &finding.more {
                writeln!(formatter, "  {:<16}{line}", "")?;
            }
        }
        Ok(())
    }
}

/// What was audited. Axes that are as usual go unsaid.
pub fn subject(values: &Configuration, device: &str) -> String {
    let row = Row::planned(values, Level::Method);
    let mut unusual = vec![DIRECTION_LENGTH, QUERY, CULL];
    unusual.retain(|&axis| !is_usual(axis, &row));
    let mut others = vec![describe(&row, &[&[RAYS][..], &unusual].concat())];
    if values.view_distance != 1.0 {
        others.push(VIEW_DISTANCE.phrase(&short(values.view_distance)));
    }
    let epsilon = row.epsilon.map_or(String::new(), |epsilon| {
        format!(" at epsilon {}", short(epsilon))
    });
    let [scale, offset] = [values.scale, values.offset].map(short);
    let mesh = values.scene.argument();
    let others = others.join(", ");
    format!(
        "{mesh} at scale {scale}, offset {offset}: {}{epsilon}, {others}, on {device}",
        row.kernel
    )
}
