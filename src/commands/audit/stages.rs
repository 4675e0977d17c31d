//! How far an audit is. No search knows its length beforehand, so this goes by their usual ones.

use crate::base::listener::Listener;
use crate::system::progress::Progress;

/// What is being done, and how much work that usually is, counted in predictions.
#[derive(Clone, Copy)]
pub struct AuditStage(&'static str, u32);

pub const PREDICTION: u32 = 1;
pub const BOUNCE: u32 = 2;
pub const TRACE: u32 = 3;

pub const OWN_VALUES: AuditStage = AuditStage("Checking the mesh as it stands", 11);
pub const EPSILONS: AuditStage = AuditStage("Searching the epsilons", 25);
pub const KERNELS: AuditStage = AuditStage("Trying other kernels", 21);
pub const SCALES: AuditStage = AuditStage("Searching the scales", 40);
pub const OFFSETS: AuditStage = AuditStage("Searching the offsets", 25);
pub const BOUNCES: AuditStage = AuditStage("Searching for acne and leaks", 180);
const ALL: u32 = OWN_VALUES.1 + EPSILONS.1 + KERNELS.1 + SCALES.1 + OFFSETS.1 + BOUNCES.1;

pub struct AuditProgress {
    progress: Progress,
    stage: AuditStage,
    /// The work so far, and what is usual for the stages after this one.
    made: u32,
    later: u32,
    made_in_stage: u32,
}

impl AuditProgress {
    pub fn new(listener: &Listener) -> Self {
        Self {
            progress: Progress::new(listener),
            stage: OWN_VALUES,
            made: 0,
            later: ALL - OWN_VALUES.1,
            made_in_stage: 0,
        }
    }

    pub fn begin(&mut self, stage: AuditStage) {
        self.stage = stage;
        self.later -= stage.1;
        self.made_in_stage = 0;
    }

    pub fn add(&mut self, work: u32) {
        let AuditStage(name, usual) = self.stage;
        self.made += work;
        self.made_in_stage += work;
        let left = self.later + usual.saturating_sub(self.made_in_stage).max(usual / 8);
        self.progress.report(
            f64::from(self.made) / f64::from(self.made + left),
            name.into(),
        );
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use crate::commands::audit::{AuditLimits, Scope, audit};
    use crate::commands::check::{Check, Rule};
    use crate::plan::axes::Configuration;
    use crate::system::progress::tests::heard;

    #[test]
    fn an_audit_says_in_each_stage_how_long_is_left() {
        let values = Configuration {
            triangles: 80,
            ray_count: 2000,
            ..Configuration::default()
        };
        let limits = AuditLimits {
            check: Check {
                rule: Rule::EachRate,
                limit: 0.01,
            },
            max_collapsed: 0,
            max_never_hittable: 0,
            max_seams: 0,
            scope: Scope::FirstHits,
        };
        let device = &mut crate::Device::open("cpu").unwrap();
        let all = heard(|listener| drop(audit(device, &values, limits, listener).unwrap()));
        let stages = all
            .iter()
            .map(|(_, text)| text.split_once(", about ").unwrap().0);
        assert_eq!(stages.dedup().count(), 6);
        assert!(all[0].0 < 0.05 && all.last().unwrap().0 > 0.8, "{all:?}");
    }
}
