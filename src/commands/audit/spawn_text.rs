//! The lines of an audit about rays that leave the mesh.

use super::gate::Obstacle;
use super::spawn::{BiasWindow, SpawnAudit};
use super::spawn_trial::SpawnRates;
use super::text::{AuditLine, rate_or_bound, under};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::short;
use crate::base::statistics::Share;
use crate::base::words::Cull;
use crate::present::findings::ACNE_AND_LEAK;
use crate::workload::spawn::{Spawn, USUAL_BIAS};

fn method(spawn: Spawn, bias: Option<f64>) -> String {
    match (spawn, bias) {
        (Spawn::None, _) => "spawn none".into(),
        (_, Some(bias)) => format!("{spawn} with a bias of {}", short(bias)),
        (_, None) => spawn.to_string(),
    }
}

impl SpawnRates {
    pub fn method(&self) -> String {
        method(self.spawn, self.bias)
    }

    fn describe(&self) -> String {
        let trials = self.ray_count;
        let [acne, leaks] =
            [self.self_hits, self.leaks].map(|events| rate_or_bound(Share { events, trials }));
        format!("{}: acne {acne}, leaks {leaks}", self.method())
    }
}

impl BiasWindow {
    fn describe(&self) -> String {
        let spawn = self.spawn;
        match (self.ends(), self.acne_needs.zip(self.leaks_allow)) {
            (Some((least, most)), _) if self.limited_by_leaks => {
                format!(
                    "{spawn} is safe with a bias from {} to {}",
                    short(least),
                    short(most)
                )
            }
            (Some((least, _)), _) => {
                format!(
                    "{spawn} is safe with a bias from {} up to the mesh's size",
                    short(least)
                )
            }
            (None, Some((needs, allow))) if needs > allow => format!(
                "{spawn} has no safe bias: it takes {} to stop acne, but leaks pass the limit above {}",
                short(needs),
                short(allow)
            ),
            (None, _) => format!("{spawn} has no bias that was confirmed to be safe"),
        }
    }
}

impl SpawnAudit {
    fn advice(&self, max_loss: f64) -> String {
        let Some(spawn) = self.recommended_spawn else {
            let limit = Typed.percent(max_loss);
            return format!("No method was confirmed to keep both acne and leaks under {limit}");
        };
        let name = method(spawn, self.recommended_bias);
        if self.is_given && (spawn, self.recommended_bias) == (self.own.spawn, self.own.bias) {
            format!("Use {name}, as you do")
        } else if spawn.has_bias() {
            format!("Use {name}, in the middle of its safe range")
        } else {
            format!("Use --spawn {name}, which has no bias to tune")
        }
    }

    fn reach(&self, max_loss: f64) -> String {
        let own = match self.is_given {
            true => self.own.method(),
            false => format!("the usual bias of {}", short(USUAL_BIAS)),
        };
        let fails = |rates: &SpawnRates| rates.is_surely_unsafe(max_loss);
        let then = match self.offset_limited_by {
            Some(Obstacle::Acne) => " (then acne sets in)",
            Some(Obstacle::Leaks) => " (then leaks set in)",
            _ => "",
        };
        match self.largest_offset {
            Some(offset) => format!("{own} holds up to {} from the origin{then}", short(offset)),
            None if self.at_origin.as_ref().is_some_and(fails) => {
                format!("{own} fails even at the origin")
            }
            None => format!(
                "{own} is too close to the limit for these rays to confirm; raise --ray-count"
            ),
        }
    }

    /// One line, unless the user has asked about a method or a bias.
    pub fn lines(&self, max_loss: f64, cull: Cull) -> Vec<AuditLine> {
        let mut advice = self.advice(max_loss);
        if cull == Cull::Back {
            advice +=
                ". That holds only while these rays cull back faces too, which hides most acne";
        }
        let windows = self.windows.iter().map(BiasWindow::describe);
        if !self.is_given {
            let facts = Vec::from_iter(windows.chain([self.reach(max_loss)])).join("; ");
            let text = format!(
                "{advice}. If you keep a bias, {facts}. To check your own, give --spawn or --bias."
            );
            return vec![("Acne and leaks", text)];
        }
        let others = self
            .without_bias
            .iter()
            .filter(|rates| rates.spawn != self.own.spawn);
        let rates = [&self.own]
            .into_iter()
            .chain(others)
            .map(SpawnRates::describe);
        let mut lines = vec![("Acne and leaks", format!("{advice}. {ACNE_AND_LEAK}"))];
        lines.extend(under("Biases", windows));
        lines.push(("Distance", self.reach(max_loss)));
        lines.extend(under("Methods", rates));
        lines
    }
}
