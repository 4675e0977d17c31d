//! The runs in which a user's tracer shows that its times follow its work.

use std::time::Instant;

use super::clock_check::{self, ClockedRun, Distrust, TRIAL_TRIANGLES};
use super::timing::milliseconds;
use crate::base::Result;
use crate::base::words::Query;
use crate::devices::open::OpenTracer;
use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::SceneKind;
use crate::judge::truth::Truth;
use crate::rays::RaySet;
use crate::tracer::interface::{Settings, prepare_checked, trace_all};

/// How often a tracer that takes no samples of its own is called for each run.
const CALLS: usize = 4;

/// Leaves the trial's own scene prepared. It is always the same, so that we know what work it takes.
pub fn hold(open: &mut dyn OpenTracer, query: Query) -> Result<Option<Distrust>> {
    let scene = SceneKind::Icosphere.scene(TRIAL_TRIANGLES)?;
    let truth = Truth::new(&scene);
    let settings = Settings {
        query,
        ..Settings::default()
    };
    prepare_checked(open.tracer(), &scene)?;
    Ok(clock_check::trial(|count| {
        let rays = RaySet::Inside.first(count, &truth, 0).ok()?;
        run(open, &rays, &settings).ok()
    }))
}

fn run(open: &mut dyn OpenTracer, rays: &[Ray], settings: &Settings) -> Result<ClockedRun> {
    let mut hits = vec![Hit::MISS; rays.len()];
    let mut times_ms = Vec::new();
    let start = Instant::now();
    for _ in 0..CALLS {
        let timing = trace_all(open.tracer(), rays, settings, &mut hits)?;
        if let Some(reported) = open.take_times()? {
            return Ok(ClockedRun {
                rays: rays.len(),
                hits: found(&hits),
                times_ms: reported.trace_ms,
                ran_ms: milliseconds(timing.host),
            });
        }
        times_ms.push(milliseconds(timing.time()));
    }
    Ok(ClockedRun {
        ran_ms: milliseconds(start.elapsed()),
        rays: rays.len(),
        hits: found(&hits),
        times_ms,
    })
}

fn found(hits: &[Hit]) -> usize {
    hits.iter().filter(|hit| hit.found()).count()
}
