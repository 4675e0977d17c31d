//! What an audit is asked to hold a mesh to. Every value that it calls safe passes these limits.

use super::triangles::LostTriangles;
use crate::base::numbers::counted;
use crate::commands::check::{Check, Failure, Obstacle};

#[derive(Debug, Clone, Copy)]
pub struct AuditLimits {
    pub check: Check,
    pub max_collapsed: u64,
    pub max_never_hittable: u64,
    pub max_seams: u64,
    pub scope: Scope,
}

/// The half of the check that is meant, or both.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scope {
    FirstHits,
    Bounces,
    Both,
}

impl AuditLimits {
    pub fn covers_spawn(&self) -> bool {
        self.scope == Scope::Both
    }

    /// The flaws that no rate shows, since the truth has them too or no ray finds them.
    /// `seams` counts all of them if any is open.
    pub fn mesh_failures(&self, lost: LostTriangles, seams: u64) -> Vec<Failure> {
        let mut failures = Vec::new();
        let mut hold = |obstacle: Obstacle, found, allowed, flag| {
            let what = match obstacle {
                Obstacle::Collapsed => counted(found, "collapsed triangle"),
                Obstacle::Seams => {
                    format!("rays pass through a mesh with {}", counted(found, "seam"))
                }
                _ => counted(found, "never-hittable triangle"),
            };
            let why = format!("{what}, over --max-{flag} {allowed}");
            failures.extend((found > allowed).then(|| obstacle.because(why)));
        };
        hold(
            Obstacle::Collapsed,
            lost.collapsed,
            self.max_collapsed,
            "collapsed",
        );
        hold(Obstacle::Seams, seams, self.max_seams, "seams");
        let small = lost.never_hittable.unwrap_or(0);
        hold(
            Obstacle::NeverHittable,
            small,
            self.max_never_hittable,
            "never-hittable",
        );
        failures
    }
}
