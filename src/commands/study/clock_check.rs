//! Whether the times that a user's tracer gives can be true. Nothing here reads a clock.
//!
//! A refusal needs evidence that no honest tracer gives, however busy or fast its machine is. Anything
//! less is only a doubt.

use crate::base::numbers::{count, counted, duration};
use crate::results::refusal::{EXCEEDS_RUN, LEAST_MS_A_RAY};

/// The rays in each run of a trial. A GPU may need the last, which is a whole batch, to be full.
pub const TRIAL_RAYS: [usize; 5] = [32, 512, 8 << 10, 128 << 10, 2 << 20];
/// Enough that no hit is found in a few cycles, and so few that a plain loop is quick.
pub const TRIAL_TRIANGLES: u64 = 80;
/// The next run is left out if it would take longer.
const LONGEST_RUN_MS: f64 = 20e3;

/// One core needs this long to find a hit in the trial's scene. More cores need time to start.
const LEAST_MS_A_HIT: f64 = 2e-6;
const LEAST_PARALLEL_MS: f64 = 1e-3;
/// Growth by this ratio and this much is more than the jitter of a launch.
const CLEAR_GROWTH: f64 = 3.0;
const CLEAR_GROWTH_MS: f64 = 0.02;
/// Seconds are 1,000 times too small, and this leaves room for noise.
const LIKE_SECONDS: f64 = 700.0;
/// No file of rays is this slow to read, nor the start of a program this uneven.
const SLOWEST_FILES_MS_A_RAY: f64 = 0.02;
const START_JITTER_MS: f64 = 500.0;
const REPEATS: usize = 3;
/// What a call may spend beside its trace: a fixed part, and copies of each ray and hit.
const CALL_MS: f64 = 1.0;
const SLOWEST_COPIES_MS_A_RAY: f64 = 1e-4;

/// Each holds a warning.
#[derive(Debug, Clone, PartialEq)]
pub enum Distrust {
    Doubt(String),
    Refusal(String),
}

/// Some traces of the same rays, by the tracer's clock and by ours.
#[derive(Debug, Clone)]
pub struct ClockedRun {
    pub rays: usize,
    /// How many of them it found a hit for.
    pub hits: usize,
    /// At least one.
    pub times_ms: Vec<f64>,
    /// What all of them took by our clock, with any start-up and files.
    pub ran_ms: f64,
}

impl ClockedRun {
    /// Noise only ever adds time.
    fn fastest(&self) -> f64 {
        least(self.times_ms.iter().copied())
    }

    fn slowest(&self) -> f64 {
        self.times_ms.iter().copied().fold(0.0, f64::max)
    }

    fn total(&self) -> f64 {
        self.times_ms.iter().sum()
    }
}

fn least(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::INFINITY, f64::min)
}

/// Whether times add up to more than our clock allows, beyond what coarse clocks differ by.
pub fn exceeds(total_ms: f64, ran_ms: f64) -> bool {
    total_ms > 1.1 * ran_ms + 1.0
}

/// Holds the times of a tracer in Rust against how long each call took. With `may_copy`, it has a
/// device of its own, and rightly leaves out the way there and back.
pub fn of_calls(times_ms: &[f64], calls_ms: &[f64], rays: u64, may_copy: bool) -> Option<Distrust> {
    let [time, call] = [times_ms, calls_ms].map(|all| least(all.iter().copied()));
    let evidence = format!(
        "the tracer reports {} for a call that took {}",
        duration(time),
        duration(call)
    );
    if exceeds(times_ms.iter().sum(), calls_ms.iter().sum()) {
        let warning = format!("{evidence}: check the unit of its device's clock");
        return Some(Distrust::Refusal(warning));
    }
    let warning = format!(
        "{evidence}: time all the work, and say so if it runs on a GPU. In Rust, use `Timing::of` and `on_device`"
    );
    match call - time - CALL_MS {
        untimed if may_copy || untimed <= 0.0 || call <= 10.0 * time => None,
        untimed if untimed > SLOWEST_COPIES_MS_A_RAY * rays as f64 => {
            Some(Distrust::Refusal(warning))
        }
        _ => Some(Distrust::Doubt(warning)),
    }
}

/// Has `run` trace more and more rays, until the times show whether they follow the work. A run that
/// gives no times is no evidence.
pub fn trial(mut run: impl FnMut(usize) -> Option<ClockedRun>) -> Option<Distrust> {
    let mut runs = Vec::new();
    for (turn, rays) in TRIAL_RAYS.into_iter().enumerate() {
        if !can_afford(&runs, rays) {
            break;
        }
        match undisturbed(|| run(rays), runs.last()) {
            Some(run) => runs.push(run),
            // A coarse clock reads 0 for few rays.
            None if turn < 2 => continue,
            None => break,
        }
        if let Some(warning) = disproof(&runs) {
            return Some(Distrust::Refusal(warning));
        }
        if let [.., before, last] = &runs[..]
            && grows_clearly(&runs)
            && !looks_like_seconds(before, last)
        {
            return None;
        }
    }
    of_flat(&runs)
}

/// A slow start must not pass for work that went untimed, so a run that looks so is repeated.
fn undisturbed(
    mut run: impl FnMut() -> Option<ClockedRun>,
    before: Option<&ClockedRun>,
) -> Option<ClockedRun> {
    let mut last = run()?;
    for _ in 0..REPEATS {
        if before.is_some_and(|before| looks_like_seconds(before, &last)) {
            last = run()?;
        }
    }
    Some(last)
}

fn can_afford(runs: &[ClockedRun], rays: usize) -> bool {
    let start_up = least(runs.iter().map(|run| run.ran_ms));
    runs.last()
        .is_none_or(|last| (last.ran_ms - start_up) * (rays / last.rays) as f64 <= LONGEST_RUN_MS)
}

/// The fastest time with fewer rays than the last run has, and the fastest of that run.
fn growth(runs: &[ClockedRun]) -> Option<[f64; 2]> {
    let (last, earlier) = runs.split_last().filter(|_| runs.len() > 1)?;
    Some([
        least(earlier.iter().map(ClockedRun::fastest)),
        last.fastest(),
    ])
}

fn grows_clearly(runs: &[ClockedRun]) -> bool {
    growth(runs).is_some_and(|[few, many]| many > (CLEAR_GROWTH * few).max(few + CLEAR_GROWTH_MS))
}

/// Whether the times follow the rays, but our clock saw a thousand times as much. A GPU that waits
/// for slow files differs, since its time hardly follows so few rays.
fn looks_like_seconds(fewer: &ClockedRun, more: &ClockedRun) -> bool {
    more.fastest() > 4.0 * fewer.fastest()
        && more.ran_ms - fewer.ran_ms > LIKE_SECONDS * (more.total() - fewer.total())
}

/// What the last run rules out, beside those before it.
fn disproof(runs: &[ClockedRun]) -> Option<String> {
    const UNIT: &str = "check that its times are milliseconds, and not seconds";
    let last = runs.last()?;
    if exceeds(last.total(), last.ran_ms) {
        return Some(EXCEEDS_RUN.into());
    }
    let before = runs.iter().nth_back(1)?;
    // A coarse clock that is kept from reading 0 is too fast as well, but it does not grow.
    let is_too_fast = last.slowest() < LEAST_PARALLEL_MS.min(LEAST_MS_A_HIT * last.hits as f64);
    if is_too_fast && last.slowest() > 1.5 * before.slowest() {
        return Some(format!(
            "no machine finds {} in the {} that the tracer reported in a trial: {UNIT}",
            counted(last.hits as u64, "hit"),
            duration(last.slowest())
        ));
    }
    let first = runs.iter().nth_back(2)?;
    let is_beyond_files = last.ran_ms - before.ran_ms
        > START_JITTER_MS.max(SLOWEST_FILES_MS_A_RAY * last.rays as f64);
    if is_beyond_files && looks_like_seconds(first, before) && looks_like_seconds(before, last) {
        return Some(format!(
            "more rays made the tracer run {} longer in a trial, but added only {} to its times: {UNIT}",
            duration(last.ran_ms - before.ran_ms),
            duration(last.total() - before.total())
        ));
    }
    constant(runs).filter(|_| runs.len() > 3)
}

fn constant(runs: &[ClockedRun]) -> Option<String> {
    let [first, .., last] = runs else {
        return None;
    };
    runs.iter().all(|run| run.times_ms == first.times_ms).then(|| {
        format!(
            "the tracer gave the very same times for {} rays as for {} in a trial: measure each \
             trace, with a clock that is fine enough",
            count(last.rays as u64),
            first.rays
        )
    })
}

/// For a trial that ended before the times had grown clearly.
fn of_flat(runs: &[ClockedRun]) -> Option<Distrust> {
    if let Some(warning) = constant(runs) {
        return Some(Distrust::Refusal(warning));
    }
    let [few, many] = growth(runs)?;
    let last = runs.last()?;
    let warning = format!(
        "the tracer reported {} for {} rays in a trial, and {} for far fewer: time the trace alone, \
         and wait for a GPU or a thread to finish before the clock stops",
        duration(many),
        count(last.rays as u64),
        duration(few)
    );
    // A long fixed cost can hide the rays' time in its noise, but is not then so steady.
    let is_whole = TRIAL_RAYS.last() == Some(&last.rays);
    match is_whole && (many - few).abs() < LEAST_MS_A_RAY * last.rays as f64 {
        true => Some(Distrust::Refusal(warning)),
        false => (many < 2.0 * few).then_some(Distrust::Doubt(warning)),
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// The trial of a tracer whose three samples and whole run take so long for so many rays.
    fn tried(
        mut time: impl FnMut(f64) -> f64,
        mut ran: impl FnMut(f64) -> f64,
    ) -> Option<Distrust> {
        trial(|rays| {
            let times_ms = Vec::from([(); 3].map(|()| time(rays as f64)));
            times_ms.iter().all(|&time| time > 0.0).then(|| ClockedRun {
                rays,
                hits: rays,
                times_ms,
                ran_ms: ran(rays as f64),
            })
        })
    }

    #[track_caller]
    fn assert_refused(outcome: Option<Distrust>, evidence: &str) {
        let says = matches!(&outcome, Some(Distrust::Refusal(why)) if why.contains(evidence));
        assert!(says, "{outcome:?}");
    }

    /// Half a second to start, and files of 1 µs a ray.
    fn python(rays: f64) -> f64 {
        500.0 + 1e-3 * rays
    }

    #[test]
    fn times_that_do_not_follow_the_work_are_refused() {
        assert_refused(
            tried(|_| 0.3, python),
            "the very same times for 131,072 rays",
        );
        // So slow a tracer is not given many rays.
        let slow = |rays| {
            assert!(rays <= 512.0);
            5.0 * rays
        };
        assert_refused(tried(|_| 0.3, slow), "the very same times for 512 rays");
        let mut jitter = [0.006, 0.009, 0.007, 0.012].into_iter().cycle();
        let launch = |_| jitter.next().unwrap();
        assert_refused(
            tried(launch, python),
            "for 2,097,152 rays in a trial, and 6 µs",
        );
    }

    #[test]
    fn other_units_are_refused() {
        let in_unit = |unit: f64, ms_a_ray: f64| {
            tried(
                |rays| unit * ms_a_ray * rays,
                |rays| python(rays) + 3.0 * ms_a_ray * rays,
            )
        };
        assert_refused(
            in_unit(1e-3, 5e-4),
            "no machine finds 512 hits in the 256 ns",
        );
        assert_refused(in_unit(1e-3, 0.1), "not seconds");
        assert_refused(in_unit(1e3, 5e-3), "more than it ran for");
        assert_eq!(
            [5e-4, 5e-3, 0.1].map(|cost| in_unit(1.0, cost)),
            [None, None, None]
        );
    }

    #[test]
    fn no_honest_tracer_is_refused_however_noisy_its_machine() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        let mut between = |low: f64, high: f64| low * (high / low).powf(random.random::<f64>());
        for _ in 0..20_000 {
            // A CPU, or a GPU that takes as long for any number of rays that it runs at once.
            let [fixed, cost, width] = match between(1.0, 4.0) < 2.0 {
                true => [between(2e-5, 0.1), between(1e-5, 0.3), 1.0],
                false => [between(0.003, 0.1), between(2e-8, 1e-6), between(1e3, 3e5)],
            };
            let files = between(1e-5, 0.01);
            let outcome = trial(|rays| {
                let time = fixed + cost * (rays as f64).max(width);
                let times_ms = Vec::from([(); 6].map(|()| time * between(1.0, 3.0)));
                let beside = between(1.0, 2000.0) + files * rays as f64;
                Some(ClockedRun {
                    rays,
                    hits: rays,
                    ran_ms: beside + times_ms.iter().sum::<f64>(),
                    times_ms,
                })
            });
            let is_refused = matches!(outcome, Some(Distrust::Refusal(_)));
            assert!(!is_refused, "{fixed} + {cost} a ray: {outcome:?}");
        }
    }

    #[test]
    fn a_fixed_cost_or_a_coarse_clock_is_at_most_a_doubt() {
        assert_eq!(tried(|rays| 0.01 + 2e-8 * rays, python), None);
        for floor in [0.0, 1e-6] {
            assert_eq!(tried(|rays| (2e-4 * rays).floor().max(floor), python), None);
        }
        let mostly_fixed = tried(|rays| 2.0 + 1e-7 * rays, python);
        assert!(matches!(mostly_fixed, Some(Distrust::Doubt(_))));
        assert_eq!(trial(|_| None), None);
    }

    #[test]
    fn a_time_must_fit_its_call_and_fill_much_of_it() {
        let of = |time, calls: [f64; 3], may_copy| of_calls(&[time; 3], &calls, 65_536, may_copy);
        assert_refused(
            of(0.05, [30.0; 3], false),
            "50 µs for a call that took 30 ms",
        );
        assert_refused(of(30.0, [3.0; 3], true), "check the unit");
        assert!(matches!(
            of(0.05, [3.0; 3], false),
            Some(Distrust::Doubt(_))
        ));
        assert_eq!(of(0.05, [30.0; 3], true), None);
        assert_eq!(of(0.05, [90.0, 0.06, 40.0], false), None);
    }
}
