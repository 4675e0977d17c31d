//! The first line of an audit, which says what to use.

use super::answer::{Audit, Cracks, Traced};
use super::search::Limit;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{round, short};
use crate::base::words::KernelName;
use crate::commands::check::Obstacle;
use crate::results::row::Row;

impl Audit {
    pub fn advice(&self) -> String {
        let limit = Typed.percent(self.max_loss);
        let Some(kernel) = &self.recommended_kernel else {
            return self.why_nothing_is_safe();
        };
        let rest = match &self.bounce.recommended_rates {
            Some(rates) => {
                let method = self.why_method(rates);
                let reach = |far: Limit| self.view_reach(far.value, far.limited_by);
                let camera = self.bounce.recommended_view_distance.map(reach);
                let camera = camera.map_or(String::new(), |reach| format!(", {reach}"));
                format!(", and {method}. Together they pass --check{camera}")
            }
            None => format!(
                ", but for first hits only. No kernel and spawn method were found that together keep acne and leaks under {limit}"
            ),
        };
        let Self {
            device,
            kernel: own,
            ..
        } = self;
        let cost = self.recommended_speed.map_or(String::new(), |speed| {
let speed = round(speed, 2);
format!(" On {device}, {kernel} runs at about {speed} times the speed of {own}, in the simple loop.")
});
        format!("{}{rest}.{cost}", self.why_kernel(kernel))
    }

    fn why_kernel(&self, kernel: &str) -> String {
        let why = if (kernel, self.recommended_epsilon) == (&self.kernel, self.epsilon) {
            "as you do"
        } else if kernel == KernelName::Exact.word() {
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

    fn why_method(&self, rates: &Row) -> String {
        let Row { spawn, bias, .. } = rates;
        let is_own = |own: &Traced| own.spawn == *spawn && own.bias == *bias;
        let why = match bias {
            _ if self.checks_spawn && self.bounce.own.as_ref().is_some_and(is_own) => "as you do",
            Some(_) => "in the middle of its safe range",
            None => "which has no bias to tune",
        };
        let bias = bias.map(|bias| format!(" --bias {}", short(bias)));
        format!("--spawn {spawn}{}, {why}", bias.unwrap_or_default())
    }

    fn why_nothing_is_safe(&self) -> String {
        let fails = |obstacle| self.failures.iter().any(|one| one.obstacle == obstacle);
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
