//! Shrinks a sweep that is sized for a GPU, where there is none.
//!
//! The kind of device decides, and not its measured speed, so that a repeat has the same rows and resumes.

use itertools::Itertools;

use super::inputs::Inputs;
use super::participant::Participant;
use crate::base::listener::Listener;
use crate::base::numbers::count;
use crate::plan::experiment::Sweep;
use crate::system::device_record::DeviceKind;

/// Fewer would leave most of a workgroup idle.
const FEWEST_RAYS: u64 = 512;

pub fn fit_to_devices(
    sweep: &mut Sweep,
    participants: &[Participant],
    inputs: &Inputs,
    listener: &Listener,
) {
    let lacks_gpu = |one: &Participant| {
        one.is_exhaustive() && one.takes_part_in(&sweep.axes) && one.record.kind != DeviceKind::Gpu
    };
    // A file's rays are all traced, however many they are.
    let makes_rays = sweep.axes.rays.iter().all(|rays| rays.is_generated());
    let Some(pairs) = sweep
        .pairs_without_gpu
        .filter(|_| makes_rays && participants.iter().any(lacks_gpu))
    else {
        return;
    };
    let workloads = sweep.axes.workloads();
    let triangles = workloads
        .iter()
        .map(|values| inputs.size(&values.workload()).0);
    let fitted = shrunk(&sweep.axes.ray_count, pairs / triangles.fold(1, u64::max));
    if fitted != sweep.axes.ray_count {
        listener.note(format!(
            "Without a GPU, rows have at most {} rays, unless you give --ray-count.",
            count(fitted.iter().copied().fold(0, u64::max))
        ));
        sweep.axes.ray_count = fitted;
    }
}

/// Halves all counts until the largest is at most `most`, but leaves none under [`FEWEST_RAYS`].
fn shrunk(counts: &[u64], most: u64) -> Vec<u64> {
    let largest = counts.iter().copied().fold(1, u64::max);
    let divisor = largest.div_ceil(most.max(1)).next_power_of_two();
    let shrink = |&count: &u64| (count / divisor).max(FEWEST_RAYS.min(count));
    counts.iter().map(shrink).unique().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_shrink_together_and_never_grow_or_repeat() {
        let counts = [100, 1 << 16, 1 << 18, 1 << 20];
        assert_eq!(shrunk(&counts, 1 << 30), counts);
        assert_eq!(shrunk(&counts, 200_000), [100, 1 << 13, 1 << 15, 1 << 17]);
        assert_eq!(shrunk(&counts, 0), [100, 512]);
    }
}
