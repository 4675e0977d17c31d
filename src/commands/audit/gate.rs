//! What `audit --check` allows. Every value that an audit calls safe has to pass this same gate.

use serde::Serialize;

use super::answer::Loss;
use super::spawn_trial::SpawnRates;
use super::triangles::LostTriangles;
use crate::base::numbers::Notation::Typed;
use crate::base::numbers::counted;
use crate::base::statistics::Share;

#[derive(Debug, Clone, Copy)]
pub struct Gate {
    pub max_loss: f64,
    pub max_collapsed: u64,
    pub max_never_hittable: u64,
    /// Whether acne and leaks must each stay under `max_loss` too.
    pub covers_spawn: bool,
}

/// What ends a safe range.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Loss,
    Collapsed,
    NeverHittable,
    Acne,
    Leaks,
    /// Nothing was tried beyond it.
    EndOfSearch,
}

impl Gate {
    /// Each kind of lost triangle, with how many there are and how many are allowed.
    fn excesses(&self, lost: LostTriangles) -> impl Iterator<Item = (Obstacle, u64, u64)> + use<> {
        let never_hittable = lost.never_hittable.unwrap_or(0);
        let kinds = [
            (Obstacle::Collapsed, lost.collapsed, self.max_collapsed),
            (
                Obstacle::NeverHittable,
                never_hittable,
                self.max_never_hittable,
            ),
        ];
        kinds
            .into_iter()
            .filter(|(_, found, allowed)| found > allowed)
    }

    pub fn obstacle(&self, lost: LostTriangles) -> Option<Obstacle> {
        self.excesses(lost).next().map(|excess| excess.0)
    }

    /// Whether this many lost hits, of so many true ones, are surely under the limit.
    pub fn allows_loss(&self, lost: u64, true_hits: u64) -> bool {
        Share::new(lost, true_hits).is_some_and(|share| share.interval()[1] <= self.max_loss)
    }

    /// `rates` is `None` where no ray could leave the mesh.
    pub fn spawn_failures(&self, rates: Option<&SpawnRates>) -> Vec<String> {
        let limit = Typed.percent(self.max_loss);
        let Some(rates) = rates else {
            return vec!["the kernel finds too few hits to measure acne and leaks".into()];
        };
        if !self.allows_loss(0, rates.ray_count) {
            let rays = counted(rates.ray_count, "ray");
            return vec![format!(
                "{rays} cannot show acne and leaks under {limit}; raise --ray-count"
            )];
        }
        let flaws = [
            ("acne", rates.self_hit_rate_high),
            ("leaks", rates.leak_rate_high),
        ];
        let excessive = flaws.into_iter().filter(|&(_, high)| high > self.max_loss);
        Vec::from_iter(excessive.map(|(flaw, high)| {
            format!(
                "{flaw} may reach {} under {}, over --max-loss {limit}",
                Typed.percent(high),
                rates.method()
            )
        }))
    }

    pub fn failures(&self, lost: LostTriangles, loss: &Loss) -> Vec<String> {
        let limit = Typed.percent(self.max_loss);
        let triangles = self.excesses(lost).map(|(obstacle, found, allowed)| {
            let kind = if obstacle == Obstacle::Collapsed {
                "collapsed"
            } else {
                "never-hittable"
            };
            format!(
                "{}, over --max-{kind} {allowed}",
                counted(found, &format!("{kind} triangle"))
            )
        });
        let lost_hits = match loss.rate_high {
            _ if !self.allows_loss(0, loss.true_hits) => Some(format!(
                "{} cannot show a loss under {limit}; raise --ray-count, or try --rays faces",
                counted(loss.true_hits, "true hit")
            )),
            Some(high) if high > self.max_loss => Some(format!(
                "the loss may be {}, over --max-loss {limit}",
                Typed.percent(high)
            )),
            _ => None,
        };
        let other = loss
            .other_error(self.max_loss)
            .map(|error| format!("{error}, over --max-loss {limit}"));
        triangles.chain(lost_hits).chain(other).collect()
    }
}
