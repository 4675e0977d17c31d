//! The lines of an audit about rays that leave the mesh.

use super::gate::Obstacle;
use super::spawn::{BiasWindow, SpawnAudit};
use super::spawn_trial::SpawnRates;
use super::text::{AuditLine, rate_or_bound, under};
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::short;
use crate::base::statistics::Share;
use crate::present::findings::ACNE_AND_LEAK;
use crate::workload::spawn::Spawn;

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
                "{spawn} has no safe bias: acne needs {} or more, but leaks allow only {}",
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

    fn reach(&self) -> String {
        let own = self.own.method();
        let then = match self.offset_limited_by {
            Some(Obstacle::Acne) => " (then acne sets in)",
            Some(Obstacle::Leaks) => " (then leaks set in)",
            _ => "",
        };
        match self.largest_offset {
            Some(offset) => format!("{own} holds up to {} from the origin{then}", short(offset)),
            None => format!("{own} is not safe at the origin"),
        }
    }

    /// One line, unless the user has asked about a method or a bias.
    pub fn lines(&self, max_loss: f64) -> Vec<AuditLine> {
        let advice = self.advice(max_loss);
        let windows = self.windows.iter().map(BiasWindow::describe);
        if !self.is_given {
            let facts = Vec::from_iter(windows.chain([self.reach()])).join("; ");
            let text = format!(
                "{advice}. If you keep a bias, {facts}. Give --spawn or --bias to check yours."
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
        lines.push(("Distance", self.reach()));
        lines.extend(under("Methods", rates));
        lines
    }
}
