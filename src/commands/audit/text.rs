//! An audit's short plain answer.

use std::fmt::{self, Display, Formatter};

use super::answer::{Audit, Loss, SafeLimit};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, short};
use crate::base::words::{Cull, Query};

const UNCONFIRMED: &str = "none confirmed with these rays";

impl Loss {
    /// `0.22% (0.17% to 0.27%)`, or a bound.
    fn brief(&self) -> String {
        let percent = |share: Option<f64>| Typed.percent(share.unwrap_or_default());
        match (self.true_hits, self.false_rejections) {
            (0, _) => "no true hits".into(),
            (_, 0) => format!("none (under {})", percent(self.rate_high)),
            _ => format!(
                "{} ({} to {})",
                percent(self.false_rejection_rate),
                percent(self.rate_low),
                percent(self.rate_high)
            ),
        }
    }

    fn prediction(&self) -> String {
        self.predicted
            .map_or("nothing".into(), |share| Typed.percent(share))
    }

    fn in_full(&self) -> String {
        let accepted = counted(
            self.false_acceptances.unwrap_or_default(),
            "false acceptance",
        );
        let accepted = format!("{accepted} in {}", counted(self.ray_count, "ray"));
        let misplaced = match self.misplaced {
            0 => String::new(),
            some => format!("; {} misplaced", count(some)),
        };
        match self.true_hits {
            0 => format!("unknown, since no ray truly hits; {accepted}"),
            hits => format!(
                "{} of {}, predicted {}{misplaced}; {accepted}",
                self.brief(),
                counted(hits, "true hit"),
                self.prediction()
            ),
        }
    }
}

impl SafeLimit {
    fn caveat(&self) -> String {
        self.never_hittable
            .filter(|&found| found > 0)
            .map_or(String::new(), |found| {
                format!(
                    "; but at {}, {} can never be hit",
                    short(self.value),
                    counted(found, "triangle")
                )
            })
    }
}

impl Audit {
    fn triangle_lines(&self) -> [(&'static str, String); 3] {
        let of_all = |found| {
            format!(
                "{} of {}",
                count(found),
                counted(self.triangles, "triangle")
            )
        };
        let never_hittable = match (self.never_hittable, self.epsilon) {
            (None, _) => "unknown for your own kernel".into(),
            (_, None) => "none, since this kernel has no epsilon".into(),
            (Some(found), _) => {
                format!(
                    "{}, too small for this epsilon from any angle",
                    of_all(found)
                )
            }
        };
        let collapsed =
            of_all(self.collapsed) + ", flattened by rounding to f32; no rate below sees them";
        [
            ("Never hittable", never_hittable),
            ("Collapsed", collapsed),
            (
                "Degenerate",
                of_all(self.degenerate) + ", without area in the file",
            ),
        ]
    }

    fn safe_epsilon(&self) -> String {
        let Some(largest) = &self.largest_epsilon else {
            return UNCONFIRMED.into();
        };
        format!(
            "up to {}, which loses {}; {} is predicted at {}{}",
            short(largest.value),
            largest.loss.brief(),
            Typed.percent(self.max_loss),
            short(largest.predicted_limit.unwrap_or_default()),
            largest.caveat()
        )
    }

    fn safe_scales(&self) -> String {
        let (Some(least), Some(most)) = (&self.smallest_scale, &self.largest_scale) else {
            return UNCONFIRMED.into();
        };
        format!(
            "{} to {}, which lose {} and {}{}",
            short(least.value),
            short(most.value),
            least.loss.brief(),
            most.loss.brief(),
            least.caveat()
        )
    }

    fn seam_lines(&self) -> [(&'static str, String); 2] {
        let cracks =
            self.cracks
                .as_ref()
                .map_or("none, since no edge is shared".into(), |cracks| {
                    let even = if self.epsilon.is_some() {
                        " even at epsilon 0"
                    } else {
                        ""
                    };
                    let [own, watertight] = [&cracks.loss, &cracks.watertight].map(Loss::brief);
                    format!("rays at shared edges lose {own}{even}; watertight loses {watertight}")
                });
        let open_edges = match self.open_edges {
            _ if self.closed => "none: the mesh is closed".into(),
            0 => "none, but some edge has more than two triangles".into(),
            some => format!("{}; no kernel closes a hole", count(some)),
        };
        [("Cracks", cracks), ("Open edges", open_edges)]
    }

    fn advice(&self) -> String {
        let limit = Typed.percent(self.max_loss);
        let might_do = |loss: &Loss| loss.rate_low.is_none_or(|low| low <= self.max_loss);
        match &self.recommended_kernel {
            _ if self.collapsed > 0 => {
                "a smaller offset or a larger scale first: no kernel restores a collapsed triangle"
                    .into()
            }
            Some(kernel) if *kernel == self.kernel => format!("{kernel}, as you do"),
            Some(kernel) if let Some(fault) = self.loss.other_fault(self.max_loss) => {
                format!("{kernel}, since with yours {fault}")
            }
            Some(kernel) if self.has_cracks() => {
                format!("{kernel}, which has no epsilon and mends the cracks")
            }
            Some(kernel) => {
                format!("{kernel}, whose loss does not depend on the size of triangles")
            }
            None if self
                .other_kernels
                .iter()
                .any(|other| might_do(&other.loss) && other.loss.misplaced == 0) =>
            {
                format!("more rays: no kernel was confirmed to lose under {limit}")
            }
            None => format!("none of these: with these rays, each gets over {limit} wrong"),
        }
    }

    /// The axes that are worth a word only where they are not as usual.
    fn unusual_axes(&self) -> String {
        let axes = [
            (
                self.direction_length != 1.0,
                format!(", direction length {}", short(self.direction_length)),
            ),
            (
                self.query != Query::Closest,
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
        let mut line = |name: &str, text: &str| writeln!(formatter, "  {name:<20}{text}");
        self.triangle_lines()
            .iter()
            .try_for_each(|(name, text)| line(name, text))?;
        line("Hits lost", &self.loss.in_full())?;
        if let Some(loss) = &self.loss_at_zero {
            line("  at epsilon 0", &loss.in_full())?;
        }
        if self.epsilon.is_some() {
            line("Safe epsilon", &self.safe_epsilon())?;
        }
        line("Safe scales", &self.safe_scales())?;
        self.seam_lines()
            .iter()
            .try_for_each(|(name, text)| line(name, text))?;
        if self.loss.true_hits > 0 {
            line(
                "Alternatives",
                "lesson at the thresholds of engines, whose own tests may differ; then other kernels",
            )?;
            for engine in &self.engines {
                let loss = engine.loss.brief();
                let predicted = engine.loss.prediction();
                line(
                    &format!("  lesson at {}", short(engine.epsilon)),
                    &format!(
                        "loses {loss}, predicted {predicted} (the threshold of {})",
                        engine.used_by
                    ),
                )?;
            }
            for other in &self.other_kernels {
                line(
                    &format!("  {}", other.kernel),
                    &format!("loses {}", other.loss.brief()),
                )?;
            }
        }
        line("Use", &self.advice())?;
        let traced = if self.rays_are_fresh {
            "fresh rays"
        } else {
            "the same rays"
        };
        writeln!(
            formatter,
            "  Safe is a loss under {}. Each loss was predicted, then traced with {traced}; intervals are 95%.",
            Typed.percent(self.max_loss)
        )
    }
}
