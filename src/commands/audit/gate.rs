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
    pub max_seams: u64,
    /// Whether acne and leaks must each stay under `max_loss` too.
    pub covers_spawn: bool,
}

/// The half of the check that is meant, or both.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    FirstHits,
    Bounces,
    Both,
}

/// What fails the check, or ends a safe range.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Loss,
    Collapsed,
    NeverHittable,
    Seams,
    Acne,
    Leaks,
    /// The rays cannot tell.
    TooFewHits,
    /// Nothing was tried beyond it.
    EndOfSearch,
}

#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Failure {
    #[serde(skip)]
    pub obstacle: Obstacle,
    pub why: String,
}

impl Obstacle {
    pub fn because(self, why: String) -> Failure {
        Failure {
            obstacle: self,
            why,
        }
    }
}

impl Gate {
    pub fn scope(&self) -> Scope {
        match self.covers_spawn {
            true => Scope::Both,
            false => Scope::FirstHits,
        }
    }

    /// Whether this many events, in so many trials, are surely under the limit.
    pub fn allows(&self, events: u64, trials: u64) -> bool {
        Share::new(events, trials).is_some_and(|share| share.interval()[1] <= self.max_loss)
    }

    /// The flaws that no rate shows, since the truth has them too or no ray finds them.
    /// `seams` counts all of them if any is open.
    pub fn mesh_failures(&self, lost: LostTriangles, seams: u64) -> Vec<Failure> {
        let never_hittable = lost.never_hittable.unwrap_or(0);
        let limits = [
            (Obstacle::Collapsed, lost.collapsed, self.max_collapsed),
            (Obstacle::Seams, seams, self.max_seams),
            (
                Obstacle::NeverHittable,
                never_hittable,
                self.max_never_hittable,
            ),
        ];
        let excessive = limits
            .into_iter()
            .filter(|(_, found, allowed)| found > allowed);
        Vec::from_iter(excessive.map(|(obstacle, found, allowed)| {
            let (before, noun, flag) = match obstacle {
                Obstacle::Collapsed => ("", "collapsed triangle", "collapsed"),
                Obstacle::Seams => ("rays pass through a mesh with ", "seam", "seams"),
                _ => ("", "never-hittable triangle", "never-hittable"),
            };
            let found = counted(found, noun);
            obstacle.because(format!("{before}{found}, over --max-{flag} {allowed}"))
        }))
    }

    /// The highest that a share may be, if that is over the limit.
    fn excess(&self, events: u64, trials: u64) -> Option<String> {
        let share = Share::new(events, trials).filter(|_| !self.allows(events, trials))?;
        Some(Typed.percent(share.interval()[1]))
    }

    pub fn loss_failures(&self, loss: &Loss) -> Vec<Failure> {
        let limit = Typed.percent(self.max_loss);
        let place = loss.aimed_at.phrase();
        if !self.allows(0, loss.true_hits) {
            let hits = counted(loss.true_hits, "true hit");
            return vec![Obstacle::TooFewHits.because(format!(
                "{hits}{place} cannot show a loss under {limit}; raise --ray-count, or try --rays faces"
            ))];
        }
        let false_hits = loss.false_acceptances.unwrap_or(0);
        let errors = [
            (loss.false_rejections, loss.true_hits, "true hits are lost"),
            (false_hits, loss.ray_count, "rays get a false hit"),
            (loss.misplaced, loss.true_hits, "true hits are misplaced"),
        ];
        Vec::from_iter(errors.into_iter().filter_map(|(events, trials, error)| {
            let high = self.excess(events, trials)?;
            Some(Obstacle::Loss.because(format!(
                "up to {high} of {error}{place}, over --max-loss {limit}"
            )))
        }))
    }

    /// `rates` is `None` where no ray could leave the mesh.
    pub fn spawn_failures(&self, rates: Option<&SpawnRates>) -> Vec<Failure> {
        let limit = Typed.percent(self.max_loss);
        let too_few = |why| vec![Obstacle::TooFewHits.because(why)];
        let Some(rates) = rates else {
            return too_few("the kernel finds too few hits to measure acne and leaks".into());
        };
        if !self.allows(0, rates.ray_count) {
            let rays = counted(rates.ray_count, "ray");
            return too_few(format!(
                "{rays} cannot show acne and leaks under {limit}; raise --ray-count"
            ));
        }
        let flaws = [
            (Obstacle::Acne, "acne", rates.self_hits),
            (Obstacle::Leaks, "leaks", rates.leaks),
        ];
        Vec::from_iter(flaws.into_iter().filter_map(|(obstacle, flaw, events)| {
            let high = self.excess(events, rates.ray_count)?;
            let [place, method] = [rates.aimed_at.phrase(), &rates.method()].map(String::from);
            Some(obstacle.because(format!(
                "{flaw} may reach {high}{place} under {method}, over --max-loss {limit}"
            )))
        }))
    }
}
