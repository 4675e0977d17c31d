//! The first line of an audit, which says what to use.

use super::answer::{Audit, Cracks, EXACT};
use super::gate::Obstacle;
use super::spawn_trial::SpawnRates;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{round, short};

impl Audit {
    pub fn advice(&self) -> String {
        let limit = Typed.percent(self.max_loss);
        let Some(kernel) = &self.recommended_kernel else {
            return self.why_nothing_is_safe();
        };
        let rest = match &self.bounce.recommended_rates {
            Some(rates) => {
                let camera = self.bounce.recommended_view_distance.map(|far| {
                    format!(
                        ", with the camera {}",
                        self.view_reach(far.value, far.limited_by)
                    )
                });
                let [method, camera] = [self.why_method(rates), camera.unwrap_or_default()];
                format!(", and {method}. Together they pass --check{camera}")
            }
            None => format!(
                ", but for first hits only. No kernel and spawn method were found that together keep acne and leaks under {limit}"
            ),
        };
        let cost = self.recommended_speed.map(|speed| {
            format!(
                " On {}, {kernel} runs at about {} times the speed of {}, in the simple loop.",
                self.device,
                round(speed, 2),
                self.kernel
            )
        });
        format!(
            "{}{rest}.{}",
            self.why_kernel(kernel),
            cost.unwrap_or_default()
        )
    }

    fn why_kernel(&self, kernel: &str) -> String {
        let why = if (kernel, self.recommended_epsilon) == (&self.kernel, self.epsilon) {
            "as you do"
        } else if kernel == EXACT {
            "which finds every true hit on a triangle where even watertight was not confirmed to be safe"
        } else if self.cracks.as_ref().is_some_and(Cracks::are_open) {
            "which has no epsilon and mends the cracks"
        } else {
            "since yours was not confirmed to be safe"
        };
        match self.recommended_epsilon {
            Some(epsilon) => format!("{kernel} at epsilon {}, {why}", short(epsilon)),
            None => format!("{kernel}, {why}"),
        }
    }

    fn why_method(&self, SpawnRates { spawn, bias, .. }: &SpawnRates) -> String {
        let is_own = |own: &SpawnRates| (own.spawn, own.bias) == (*spawn, *bias);
        let why = match bias {
            _ if self.checks_spawn && self.bounce.own.as_ref().is_some_and(is_own) => "as you do",
            Some(_) => "in the middle of its safe range",
            None => "which has no bias to tune",
        };
        let bias = bias.map(|bias| format!(" --bias {}", short(bias)));
        format!("--spawn {spawn}{}, {why}", bias.unwrap_or_default())
    }

    fn why_nothing_is_safe(&self) -> String {
        let fails = |obstacle| {
            self.failures
                .iter()
                .any(|failure| failure.obstacle == obstacle)
        };
        if fails(Obstacle::Collapsed) {
            "a smaller offset or a larger scale first: no kernel restores a collapsed triangle."
                .into()
        } else if let Some(seams) = self.seams.as_ref().filter(|_| fails(Obstacle::Seams)) {
            format!(
                "a welded mesh first: no kernel closes a seam. To audit the rest of this one, give --max-seams {}.",
                seams.count
            )
        } else if fails(Obstacle::TooFewHits) {
            "more rays, or others: too few of these hit to confirm that anything is safe.".into()
        } else if self.checks_spawn {
            "none of these: no kernel and spawn method were found that together pass --check."
                .into()
        } else {
            "none of these: no kernel passes --check.".into()
        }
    }
}
