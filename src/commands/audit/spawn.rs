//! How rays should leave a mesh: the biases that suit the user's kernel, and how far theirs holds.

use serde::Serialize;

use super::advice::Advice;
use super::answer::Traced;
use super::limits::Scope;
use super::search::{Limit, RangeSearch, Varied};
use super::trial::Auditor;
use crate::base::Result;
use crate::base::numbers::round;
use crate::commands::check::Obstacle;
use crate::plan::axes::Configuration;
use crate::rays::spawn::Spawn;

/// All but the recommendation is with the user's kernel.
#[derive(Debug, Clone, Serialize)]
pub struct SpawnAudit {
    /// With the user's method and bias, or else the defaults. Null if the kernel finds no hit to leave from.
    pub own: Option<Traced>,
    /// For the user's method, or `t-min`. If that has no safe bias, the other method follows.
    pub windows: Vec<BiasWindow>,
    /// Up to which `--offset` and `--view-distance` that method and bias hold.
    pub largest_offset: Option<f64>,
    pub offset_limited_by: Option<Obstacle>,
    pub largest_view_distance: Option<f64>,
    pub view_distance_limited_by: Option<Obstacle>,
    /// The same method and bias at an offset of 0.
    pub at_origin: Option<Traced>,
    /// `bound` and `ulps`, if the user has asked about a method.
    pub without_bias: Vec<Traced>,
    /// These go with the recommended kernel.
    pub recommended_spawn: Option<Spawn>,
    pub recommended_bias: Option<f64>,
    pub recommended_rates: Option<Traced>,
    pub recommended_view_distance: Option<Limit>,
}

#[derive(Debug, Clone, Serialize)]
pub struct BiasWindow {
    pub spawn: Spawn,
    /// Both are null where no bias is safe.
    pub smallest_bias: Option<f64>,
    pub largest_bias: Option<f64>,
    /// The bias that acne is predicted to need, and the most that leaks allow, even where they cross.
    pub acne_needs: Option<f64>,
    pub leaks_allow: Option<f64>,
    /// False where even a bias as large as the mesh is safe, as on a convex one.
    pub limited_by_leaks: bool,
}

impl BiasWindow {
    /// Acne falls as the bias grows, and leaks rise, so each end has a search of its own.
    pub fn of(auditor: &mut Auditor, values: &Configuration) -> Result<Self> {
        let size = round(auditor.size()?, 2);
        let mut search = RangeSearch::new(auditor, values, Varied::Bias, Scope::Bounces)?;
        let mut end = |flaw, way| {
            search.bisect(way, &|auditor, values| {
                auditor.predict_spawn(values, &[flaw])
            })
        };
        let acne_needs = end(Obstacle::Acne, [size, 0.0])?;
        let leaks_allow = end(Obstacle::Leaks, [0.0, size])?.map(|limit| limit.value);
        // The prediction leaves out acne on neighbouring triangles, so both ends are traced.
        let smallest = match acne_needs.zip(leaks_allow) {
            Some((least, most)) if least.value <= most => search.confirm(most, least)?,
            _ => None,
        };
        Ok(Self {
            spawn: values.spawn,
            smallest_bias: smallest.map(|limit| limit.value),
            largest_bias: smallest.and(leaks_allow),
            acne_needs: acne_needs.map(|limit| limit.value),
            leaks_allow,
            limited_by_leaks: leaks_allow != Some(size),
        })
    }

    pub fn ends(&self) -> Option<(f64, f64)> {
        self.smallest_bias.zip(self.largest_bias)
    }

    /// On a log scale.
    pub fn middle(&self) -> Option<f64> {
        let (least, most) = self.ends()?;
        Some(round((least * most).sqrt(), 2).clamp(least, most))
    }
}

/// The methods that have a bias, with the user's first.
pub fn biased_methods(values: &Configuration) -> [Spawn; 2] {
    match values.spawn {
        Spawn::Normal => [Spawn::Normal, Spawn::TMin],
        _ => [Spawn::TMin, Spawn::Normal],
    }
}

pub fn with_spawn(values: &Configuration, spawn: Spawn) -> Configuration {
    Configuration {
        spawn,
        ..values.clone()
    }
}

pub fn audit_spawn(auditor: &mut Auditor, advice: &Advice) -> Result<SpawnAudit> {
    let values = auditor.values;
    let own = auditor.spawn_rates(values)?;
    let mut windows: Vec<BiasWindow> = Vec::new();
    for spawn in biased_methods(values) {
        if own.is_some() && windows.iter().all(|window| window.ends().is_none()) {
            windows.push(BiasWindow::of(auditor, &with_spawn(values, spawn))?);
        }
    }
    let mut without_bias = Vec::new();
    if auditor.limits.covers_spawn() {
        for spawn in [Spawn::Bound, Spawn::Ulps] {
            without_bias.extend(auditor.spawn_rates(&with_spawn(values, spawn))?);
        }
    }
    let mut farthest_view = |values| {
        RangeSearch::new(auditor, values, Varied::ViewDistance, Scope::Bounces)?.view_distance()
    };
    let view = farthest_view(values)?;
    let whole = advice.values.as_ref().filter(|_| advice.covers_spawn);
    let recommended_view_distance = whole.map_or(Ok(None), farthest_view)?;
    let recommended_rates = whole.map_or(Ok(None), |whole| auditor.spawn_rates(whole))?;
    let offset = RangeSearch::new(auditor, values, Varied::Offset, Scope::Bounces)?.offset()?;
    Ok(SpawnAudit {
        own,
        windows,
        largest_offset: offset.map(|limit| limit.value),
        offset_limited_by: offset.map(|limit| limit.limited_by),
        largest_view_distance: view.map(|limit| limit.value),
        view_distance_limited_by: view.map(|limit| limit.limited_by),
        at_origin: auditor.spawn_rates(&Varied::Offset.set(values, 0.0))?,
        without_bias,
        recommended_spawn: recommended_rates
            .as_ref()
            .and_then(|rates| rates.spawn.known()),
        recommended_bias: recommended_rates.as_ref().and_then(|rates| rates.bias),
        recommended_rates,
        recommended_view_distance,
    })
}
