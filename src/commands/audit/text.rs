//! An audit's short plain answer. It leads with what to do, and leaves out what did not happen.

use std::fmt::{self, Display, Formatter};

use super::answer::{Audit, EngineLoss, KernelLoss, Loss, Seams};
use super::gate::Obstacle;
use super::search::Limit;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, short};
use crate::base::statistics::Share;
use crate::base::words::Cull;
use crate::plan::axes::Configuration;

const OTHER_UNITS: &str = ". The thresholds of Bevy, Jolt and Godot's segment test are in other \
    units, and do not carry over.";

/// A heading and its text.
pub type AuditLine = (&'static str, String);

/// Several lines with one heading.
pub fn under(
    heading: &'static str,
    texts: impl Iterator<Item = String>,
) -> impl Iterator<Item = AuditLine> {
    [heading]
        .into_iter()
        .chain(std::iter::repeat(""))
        .zip(texts)
}

/// `0.22% (0.17% to 0.27%)`, or a bound.
pub fn rate_or_bound(share: Share) -> String {
    let [low, high] = share.interval().map(|end| Typed.percent(end));
    match share.events {
        0 => format!("none (under {high})"),
        _ => format!("{} ({low} to {high})", Typed.percent(share.rate())),
    }
}

impl Loss {
    fn brief(&self) -> String {
        let lost = Share::new(self.false_rejections, self.true_hits);
        let lost = lost.map_or("no true hits".into(), rate_or_bound);
        match Share::new(self.misplaced, self.true_hits).filter(|share| share.events > 0) {
            Some(share) => format!("{lost}, with {} misplaced", Typed.percent(share.rate())),
            None => lost,
        }
    }

    fn in_full(&self) -> String {
        let lost: String = match self.true_hits {
            0 => "unknown, since no ray truly hits".into(),
            hits => format!("{} in {}", self.brief(), counted(hits, "true hit")),
        };
        let lost = lost + self.aimed_at.phrase();
        match self.false_acceptances {
            Some(accepted @ 1..) => {
                format!(
                    "{lost}; {} in {}",
                    counted(accepted, "false hit"),
                    counted(self.ray_count, "ray")
                )
            }
            _ => lost,
        }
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
        format!(
            "open edges lie along each other in {}, with a widest gap of {}. {} of the rays aimed there truly pass through.",
            counted(self.count, "place"),
            short(self.widest_gap),
            match self.passed_through {
                0 => "None".into(),
                _ => Typed.percent(self.pass_through_rate),
            }
        )
    }
}

impl Audit {
    fn loss_lines(&self) -> Vec<AuditLine> {
        let own = self.loss.in_full();
        let mut lines = match self.loss_at_zero.as_ref().map(Loss::in_full) {
            Some(at_zero) if at_zero == own => {
                vec![("Hits lost", format!("{own}, as at epsilon 0"))]
            }
            Some(at_zero) => vec![("Hits lost", own), ("At epsilon 0", at_zero)],
            None => vec![("Hits lost", own)],
        };
        let small = self
            .small_losses
            .iter()
            .filter(|loss| loss.has_wrong_answers());
        lines.extend(under("Small parts", small.map(Loss::in_full)));
        lines
    }

    fn triangle_lines(&self) -> impl Iterator<Item = AuditLine> {
        let kinds = [
            (
                "Never hittable",
                self.never_hittable.unwrap_or(0),
                "too small for this epsilon from any angle",
            ),
            (
                "Collapsed",
                self.collapsed,
                "flattened by rounding to f32; no rate here sees them",
            ),
            ("Degenerate", self.degenerate, "without area in the file"),
        ];
        kinds
            .into_iter()
            .filter(|kind| kind.1 > 0)
            .map(|(name, found, meaning)| {
                (
                    name,
                    format!(
                        "{} of {}, {meaning}",
                        count(found),
                        counted(self.triangles, "triangle")
                    ),
                )
            })
    }

    fn join_lines(&self) -> Vec<AuditLine> {
        let cracks = match &self.cracks {
            None => "none, since no edge is shared".into(),
            Some(cracks) => {
                let even = if self.epsilon.is_some() {
                    ", even at epsilon 0,"
                } else {
                    ""
                };
                let [own, watertight] = [&cracks.loss, &cracks.watertight].map(Loss::brief);
                match own == watertight {
                    true => format!("rays at shared edges lose {own}"),
                    false => format!(
                        "rays at shared edges lose{even} {own}; watertight loses {watertight}"
                    ),
                }
            }
        };
        let mut lines = vec![("Cracks", cracks)];
        lines.extend(self.seams.as_ref().map(|seams| ("Seams", seams.describe())));
        lines.extend((self.open_edges > 0).then(|| {
            (
                "Open edges",
                format!("{}; no kernel closes a hole", count(self.open_edges)),
            )
        }));
        lines
    }

    fn safe_lines(&self) -> Vec<AuditLine> {
        let epsilons = self.smallest_epsilon.zip(self.largest_epsilon.as_ref());
        let epsilons = epsilons.map(|(least, most)| match least {
            0.0 => format!("epsilon up to {}", most.end.brief()),
            _ => format!("epsilon {} to {}", short(least), most.end.brief()),
        });
        let scales = self
            .smallest_scale
            .as_ref()
            .zip(self.largest_scale.as_ref());
        let scales = scales
            .map(|(least, most)| format!("scales {} to {}", least.end.brief(), most.end.brief()));
        let offsets = self.largest_offset.as_ref();
        let offsets =
            offsets.map(|most| format!("distance from the origin up to {}", most.end.brief()));
        let ranges = self.epsilon.map(|_| ("epsilon", epsilons)).into_iter();
        let ranges = ranges.chain([("scales", scales), ("distance from the origin", offsets)]);
        let told = ranges.map(|(name, range)| range.unwrap_or(format!("{name}: none confirmed")));
        let scope = match self.checks_spawn {
            true => "for first hits, acne and leaks",
            false => "which is about first hits only",
        };
        let told = Vec::from_iter(told).join("; ");
        let mut lines = vec![(
            "Safe",
            format!("{told}. Safe means that --check passes, {scope}."),
        )];
        let mut lucky = Vec::new();
        if self.may_collapse > 0 {
            let thin = counted(self.may_collapse, "triangle");
            lucky.push(format!(
                "rounding could flatten {thin} at any scale; --max-collapsed and --max-never-hittable can allow that"
            ));
        }
        if let Some(Seams {
            count,
            may_open: true,
            passed_through: 0,
            ..
        }) = self.seams
        {
            lucky.push(format!(
                "rounding could open a seam at any scale; --max-seams {count} allows that"
            ));
        }
        lucky.retain(|_| self.smallest_scale.is_none());
        lines.extend(under("", lucky.into_iter()));
        let failures = self.failures.iter().take(1);
        lines.extend(under(
            "Not safe now",
            failures.map(|failure| failure.why.clone()),
        ));
        lines
    }

    /// Neighbouring thresholds that lose the same share a line.
    fn engine_lines(&self) -> Vec<AuditLine> {
        let of_group = |group: &[EngineLoss]| {
            let users = Vec::from_iter(group.iter().map(|engine| engine.used_by)).join(", ");
            let thresholds = match group {
                [most, .., least] => {
                    format!("{} down to {}", short(most.epsilon), short(least.epsilon))
                }
                _ => short(group[0].epsilon),
            };
            format!(
                "lesson at {thresholds} loses {}{}: {users}",
                group[0].loss.brief(),
                group[0].loss.aimed_at.phrase()
            )
        };
        let groups = self
            .engines
            .chunk_by(|a, b| a.loss.brief() == b.loss.brief());
        let mut lines = Vec::from_iter(under("Engines", groups.map(of_group)));
        if let Some((_, last)) = lines.last_mut() {
            *last += OTHER_UNITS;
        }
        if !self.failures.is_empty() && !self.other_kernels.is_empty() {
            let others = self
                .other_kernels
                .iter()
                .map(|KernelLoss { kernel, loss }| {
                    format!("{kernel} loses {}{}", loss.brief(), loss.aimed_at.phrase())
                });
            lines.push(("Kernels", Vec::from_iter(others).join("; ")));
        }
        lines.retain(|_| self.loss.true_hits > 0);
        lines
    }

    /// The axes that are worth a word only where they are not as usual.
    fn unusual_axes(&self) -> String {
        let axes = [
            (
                self.direction_length != 1.0,
                format!(", direction length {}", short(self.direction_length)),
            ),
            (
                self.view_distance != 1.0,
                format!(", view distance {}", short(self.view_distance)),
            ),
            (
                self.query != Configuration::default().query,
                format!(", {} query", self.query),
            ),
            (self.cull != Cull::None, format!(", cull {}", self.cull)),
        ];
        axes.into_iter()
            .filter_map(|(is_unusual, phrase)| is_unusual.then_some(phrase))
            .collect()
    }
}

impl Display for Audit {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let Self {
            mesh,
            kernel,
            rays,
            device,
            ..
        } = self;
        let epsilon = self.epsilon.map_or(String::new(), |epsilon| {
            format!(" at epsilon {}", short(epsilon))
        });
        let scale = short(self.scale);
        let offset = short(self.offset);
        let more = self.unusual_axes();
        writeln!(
            formatter,
            "{mesh} at scale {scale}, offset {offset}: {kernel}{epsilon}, {rays} rays{more}, on {device}"
        )?;
        let lines = [("Use", self.advice())]
            .into_iter()
            .chain(self.safe_lines())
            .chain(self.triangle_lines())
            .chain(self.loss_lines())
            .chain(self.join_lines())
            .chain(self.engine_lines())
            .chain(self.spawn_lines());
        for (name, text) in lines {
            writeln!(formatter, "  {name:<16}{text}")?;
        }
        Ok(())
    }
}
