//! What an audit found: as JSON, as a short plain answer, and as a gate.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use crate::numbers::Notation::Typed;
use crate::numbers::{Share, count, counted, short};
use crate::verdict::Tally;
use crate::words::Verdict;

/// What `--check` allows.
#[derive(Debug, Clone, Copy)]
pub struct Gate {
    pub max_loss: f64,
    pub max_collapsed: u64,
    pub max_never_hittable: u64,
}

/// One traced set of rays.
#[derive(Debug, Clone, Serialize)]
pub struct Loss {
    pub predicted: Option<f64>,
    pub ray_count: u64,
    pub true_hits: u64,
    pub false_rejections: u64,
    pub false_rejection_rate: Option<f64>,
    pub rate_low: Option<f64>,
    pub rate_high: Option<f64>,
    /// Counted only where rays that truly miss were traced too.
    pub false_acceptances: Option<u64>,
}

impl Loss {
    pub fn new(tally: &Tally, ray_count: u64, with_misses: bool) -> Self {
        Self {
            predicted: None,
            ray_count,
            true_hits: tally.true_hits,
            false_rejections: tally.count(Verdict::FalseRejection),
            false_rejection_rate: tally.loss().map(Share::rate),
            rate_low: tally.loss().map(|loss| loss.interval()[0]),
            rate_high: tally.loss().map(|loss| loss.interval()[1]),
            false_acceptances: with_misses.then(|| tally.count(Verdict::FalseAcceptance)),
        }
    }

    pub fn is_under(&self, limit: f64) -> bool {
        self.rate_high.is_some_and(|high| high <= limit)
    }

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
        self.predicted.map_or("nothing".into(), |share| Typed.percent(share))
    }

    fn in_full(&self) -> String {
        let accepted = self.false_acceptances.unwrap_or_default();
        let accepted = format!(
            "{} in {}",
            counted(accepted, "false acceptance"),
            counted(self.ray_count, "ray")
        );
        match self.true_hits {
            0 => format!("unknown, since no ray truly hits; {accepted}"),
            hits => format!(
                "{} of {}, predicted {}; {accepted}",
                self.brief(),
                counted(hits, "true hit"),
                self.prediction()
            ),
        }
    }
}

/// A value at which the loss was confirmed to be under the limit.
#[derive(Debug, Clone, Serialize)]
pub struct Limit {
    pub value: f64,
    pub loss: Loss,
    /// Where the loss is predicted to reach the limit itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predicted_limit: Option<f64>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Engine {
    pub epsilon: f64,
    pub used_by: &'static str,
    pub loss: Loss,
}

#[derive(Debug, Clone, Serialize)]
pub struct KernelLoss {
    pub kernel: String,
    pub loss: Loss,
}

/// Rays aimed at shared edges, at epsilon 0.
#[derive(Debug, Clone, Serialize)]
pub struct Cracks {
    pub loss: Loss,
    pub watertight: Loss,
}

#[derive(Debug, Clone, Serialize)]
pub struct Answer {
    pub mesh: String,
    pub triangles: u64,
    pub scale: f64,
    pub offset: f64,
    pub kernel: String,
    pub epsilon: Option<f64>,
    pub rays: String,
    /// False for a ray file, whose rays both predict and confirm.
    pub rays_are_fresh: bool,
    pub device: String,
    pub max_loss: f64,
    pub degenerate: u64,
    pub collapsed: u64,
    pub never_hittable: Option<u64>,
    pub closed: bool,
    pub open_edges: u64,
    pub loss: Loss,
    pub loss_at_zero: Option<Loss>,
    pub engines: Vec<Engine>,
    pub largest_epsilon: Option<Limit>,
    pub smallest_scale: Option<Limit>,
    pub largest_scale: Option<Limit>,
    pub cracks: Option<Cracks>,
    pub other_kernels: Vec<KernelLoss>,
    pub recommended_kernel: Option<String>,
    /// Why `--check` fails, if it does.
    pub failures: Vec<String>,
}

impl Answer {
    fn has_cracks(&self) -> bool {
        self.cracks
            .as_ref()
            .is_some_and(|cracks| cracks.loss.rate_low > cracks.watertight.rate_high)
    }

    /// The user's own kernel if nothing is wrong with it, or else the cheapest that mends what is.
    pub fn recommend(&self) -> Option<String> {
        if self.loss.is_under(self.max_loss)
            && !self.has_cracks()
            && self.never_hittable.unwrap_or(0) == 0
        {
            return Some(self.kernel.clone());
        }
        let mends = |other: &&KernelLoss| {
            other.loss.is_under(self.max_loss)
                && (other.kernel == "watertight" || !self.has_cracks())
        };
        self.other_kernels.iter().find(mends).map(|other| other.kernel.clone())
    }

    pub fn failures(&self, gate: &Gate) -> Vec<String> {
        let limit = Typed.percent(gate.max_loss);
        let could_pass = Share::new(0, self.loss.true_hits)
            .is_some_and(|none| none.interval()[1] <= gate.max_loss);
        let loss = match self.loss.rate_high {
            _ if !could_pass => Some(format!(
                "{} cannot show a loss under {limit}; raise --ray-count, or try --rays faces",
                counted(self.loss.true_hits, "true hit")
            )),
            Some(high) if high > gate.max_loss => {
                Some(format!("the loss may be {}, over --max-loss {limit}", Typed.percent(high)))
            }
            _ => None,
        };
        let over = |found: u64, allowed: u64, kind: &str| {
            (found > allowed).then(|| {
                format!(
                    "{}, over --max-{kind} {allowed}",
                    counted(found, &format!("{kind} triangle"))
                )
            })
        };
        let triangles = [
            over(self.collapsed, gate.max_collapsed, "collapsed"),
            over(self.never_hittable.unwrap_or(0), gate.max_never_hittable, "never-hittable"),
        ];
        triangles.into_iter().chain([loss]).flatten().collect()
    }

    fn lines(&self) -> Vec<(String, String)> {
        let mut lines = Vec::new();
        let mut add = |name: &str, text: String| lines.push((name.to_owned(), text));
        let (limit, unconfirmed) = (Typed.percent(self.max_loss), "none confirmed with these rays");
        let of_all =
            |found: u64| format!("{} of {}", count(found), counted(self.triangles, "triangle"));
        add(
            "Never hittable",
            self.never_hittable.map_or("unknown for your own kernel".into(), |found| {
                format!("{}, too small for this epsilon from any angle", of_all(found))
            }),
        );
        add(
            "Collapsed",
            format!(
                "{}, flattened by rounding to f32; no rate below sees them",
                of_all(self.collapsed)
            ),
        );
        add("Degenerate", format!("{}, without area in the file", of_all(self.degenerate)));
        add("Hits lost", self.loss.in_full());
        if let Some(loss) = &self.loss_at_zero {
            add("  at epsilon 0", loss.in_full());
        }
        if self.epsilon.is_some() {
            add(
                "Safe epsilon",
                self.largest_epsilon.as_ref().map_or(unconfirmed.into(), |largest| {
                    let reaches = short(largest.predicted_limit.unwrap_or_default());
                    format!(
                        "up to {}, which loses {}; {limit} is predicted at {reaches}",
                        short(largest.value),
                        largest.loss.brief()
                    )
                }),
            );
        }
        add(
            "Safe scales",
            match self.smallest_scale.as_ref().zip(self.largest_scale.as_ref()) {
                Some((least, most)) => format!(
                    "{} to {}, which lose {} and {}",
                    short(least.value),
                    short(most.value),
                    least.loss.brief(),
                    most.loss.brief()
                ),
                None => unconfirmed.into(),
            },
        );
        add(
            "Cracks",
            self.cracks.as_ref().map_or("none, since no edge is shared".into(), |cracks| {
                format!(
                    "rays at shared edges lose {} even at epsilon 0; watertight loses {}",
                    cracks.loss.brief(),
                    cracks.watertight.brief()
                )
            }),
        );
        add(
            "Open edges",
            if self.closed {
                "none: the mesh is closed".into()
            } else {
                format!("{}; no kernel closes a hole", count(self.open_edges))
            },
        );
        for engine in self.engines.iter().filter(|engine| engine.loss.true_hits > 0) {
            add(
                &format!("  lesson at {}", short(engine.epsilon)),
                format!(
                    "loses {}, predicted {}: {}",
                    engine.loss.brief(),
                    engine.loss.prediction(),
                    engine.used_by
                ),
            );
        }
        for other in self.other_kernels.iter().filter(|other| other.loss.true_hits > 0) {
            add(&format!("  {}", other.kernel), format!("loses {}", other.loss.brief()));
        }
        add("Use", match &self.recommended_kernel {
            _ if self.collapsed > 0 => "a smaller offset or a larger scale first: no kernel restores a collapsed triangle".into(),
            Some(kernel) if *kernel == self.kernel => format!("{kernel}, as you do"),
            Some(kernel) if self.has_cracks() => format!("{kernel}, which has no epsilon and mends the cracks"),
            Some(kernel) => format!("{kernel}, whose loss does not depend on the size of triangles"),
            None => format!("more rays: no kernel was confirmed to lose under {limit}"),
        });
        lines
    }
}

impl Display for Answer {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let Self { mesh, kernel, rays, device, .. } = self;
        let epsilon =
            self.epsilon.map_or(String::new(), |epsilon| format!(" at epsilon {}", short(epsilon)));
        let (scale, offset) = (short(self.scale), short(self.offset));
        writeln!(
            formatter,
            "{mesh} at scale {scale}, offset {offset}: {kernel}{epsilon}, {rays} rays, on {device}"
        )?;
        for (name, text) in self.lines() {
            writeln!(formatter, "  {name:<20}{text}")?;
        }
        let traced = if self.rays_are_fresh { "fresh rays" } else { "the same rays" };
        writeln!(
            formatter,
            "  Safe is a loss under {}. Each loss was predicted, then traced with {traced}; intervals are 95%.",
            Typed.percent(self.max_loss)
        )
    }
}
