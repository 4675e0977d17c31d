//! How many times as fast another tracer is as one of our loops, and what must be known beside that.

use itertools::{Itertools, chain};

use super::phrases::flaws;
use super::speed::{is_flawed, is_sound};
use super::warnings::without_advice;
use crate::base::numbers::Notation::{Typed, Typeset};
use crate::base::numbers::{count, counted, duration, round, short};
use crate::present::break_even::{Race, with_build};
use crate::present::names::{listed, opening, test_of, tracer_of};
use crate::results::column::Column;
use crate::results::columns::{FAULT_RATE, TIME};
use crate::results::row::Row;
use crate::tracer::cpu::CPU;

/// Two rows with the same scene, rays and query.
pub struct Factor<'a> {
    pub theirs: &'a Row,
    pub ours: &'a Row,
    /// Our time over theirs.
    ratio: f64,
    /// From the opposite ends of the two times' 95% intervals, which errs on the wide side.
    interval: Option<[f64; 2]>,
}

impl<'a> Factor<'a> {
    /// At the most triangles at which both find their hits, since to lose them is fast.
    pub fn of(race: &Race<'a>, time: Column) -> Option<Self> {
        let factors = race.heats().into_iter();
        let factors = factors.filter_map(|heat| Self::between(heat, time));
        factors.max_by_key(|factor| (factor.is_sound(), factor.theirs.triangles))
    }

    fn between([theirs, ours]: [&'a Row; 2], time: Column) -> Option<Self> {
        let ratio = time.number(ours)? / time.number(theirs)?;
        let ends = time.interval(ours).zip(time.interval(theirs));
        let interval = ends.map(|(ours, theirs)| [ours[0] / theirs[1], ours[1] / theirs[0]]);
        ratio.is_normal().then_some(Self {
            theirs,
            ours,
            ratio,
            interval: interval.filter(|ends| ends.iter().all(|end| end.is_normal())),
        })
    }

    pub fn is_sound(&self) -> bool {
        is_sound(self.theirs) && is_sound(self.ours)
    }

    fn is_too_close(&self) -> bool {
        self.interval
            .is_some_and(|[low, high]| low <= 1.0 && 1.0 <= high)
    }

    /// Whether it is told as a multiple of the loop's time, and not of its speed.
    fn is_slower(&self) -> bool {
        self.ratio < 1.0 && !self.is_too_close()
    }

    /// Two digits, or three where two would hide the interval.
    fn write(&self, ratio: f64) -> String {
        let is_narrow = self.interval.is_some_and(|[low, high]| high < 1.2 * low);
        let ratio = if self.is_slower() {
            ratio.recip()
        } else {
            ratio
        };
        match round(ratio, if is_narrow { 3 } else { 2 }) {
            large @ 100.0.. => count(large as u64),
            small => short(small),
        }
    }

    /// `is 41 times as fast as`.
    fn predicate(&self) -> String {
        let about = if self.interval.is_none() {
            "about "
        } else {
            ""
        };
        let times = self.write(self.ratio);
        match self.is_slower() {
            _ if self.is_too_close() => "is neither surely faster nor slower than".into(),
            true => format!("takes {about}{times} times as long as"),
            false => format!("is {about}{times} times as fast as"),
        }
    }

    /// The same to two digits, for a title, which has no room for the interval.
    pub fn rough_predicate(&self) -> String {
        let times = |ratio| Typeset.number(ratio, 2);
        match self.is_slower() {
            _ if self.is_too_close() => self.predicate(),
            true => format!("takes {} times as long as", times(self.ratio.recip())),
            false => format!("is {} times as fast as", times(self.ratio)),
        }
    }

    pub fn is_faster(&self) -> bool {
        !self.is_slower() && !self.is_too_close()
    }

    /// Where both ran, if that is a CPU, and their names, each with its hardware if the two differ.
    pub fn parties(&self, name: impl Fn(&Row) -> String) -> (Option<String>, [String; 2]) {
        let on = |row| format!("on {}", hardware(row).unwrap_or("an unknown device".into()));
        let rows = [self.theirs, self.ours];
        match self.is_like_for_like() {
            true => (
                (self.ours.device == CPU).then(|| on(self.ours)),
                rows.map(name),
            ),
            false => (None, rows.map(|row| format!("{} {}", name(row), on(row)))),
        }
    }

    /// ` (95% interval: 39 to 43)`.
    pub fn bounds(&self) -> String {
        let Some(mut ends) = self.interval else {
            return " (too few samples for an interval)".into();
        };
        if self.is_slower() {
            ends.reverse();
        }
        let [low, high] = ends.map(|end| self.write(end));
        let unit = if self.is_too_close() {
            " times as fast"
        } else {
            ""
        };
        format!(" (95% interval: {low} to {high}{unit})")
    }

    /// Whether both are known to have run on the same sort of thing.
    pub fn is_like_for_like(&self) -> bool {
        hardware(self.theirs) == hardware(self.ours)
    }

    /// `mine is 41 times as fast as the tuned loop{aside}, both on 2 CPU threads`. It always says what
    /// each ran on and whether either is often wrong, so that it can be quoted alone.
    pub fn claim(&self, aside: &str) -> String {
        let [rival, ours] = [self.theirs, self.ours].map(tracer_of);
        let [there, here] =
            [self.theirs, self.ours].map(|row| hardware(row).unwrap_or("an unknown device".into()));
        let predicate = self.predicate();
        let claim = match self.is_like_for_like() {
            true => format!("{rival} {predicate} {ours}{aside}, both on {here}"),
            false => format!("{rival} on {there} {predicate} {ours} on {here}{aside}"),
        };
        claim + &self.flaws()
    }

    /// `, but mine loses 25% of the true hits`, if either is often wrong.
    pub fn flaws(&self) -> String {
        let flawed = [self.theirs, self.ours]
            .into_iter()
            .filter(|row| is_flawed(row));
        let flawed = flawed.map(|row| format!("{} {}", tracer_of(row), flaws(row)));
        match flawed.collect_vec().join(", and ") {
            none if none.is_empty() => none,
            flaws => format!(", but {flaws}"),
        }
    }

    /// What the two ran on, where that limits what the factor says.
    pub fn on_hardware(&self) -> Option<String> {
        let rival = opening(tracer_of(self.theirs));
        match hardware(self.theirs) {
            None => Some(format!(
                "{rival} does not say which device or how many threads it uses, so the factor may \
                 compare the hardware as well as the methods."
            )),
            Some(_) if self.is_like_for_like() => None,
            Some(_) => Some(
                "Unless those are the same, the factor compares the hardware as well as the methods."
                    .into(),
            ),
        }
    }

    /// Doubts about either time, and wrong answers that are too rare for the claim.
    pub fn caveats(&self) -> Vec<String> {
        let rows = [self.theirs, self.ours];
        let warnings = rows
            .iter()
            .flat_map(|row| row.warnings.split_terminator("; "));
        let doubts = warnings
            .map(without_advice)
            .unique()
            .map(String::from)
            .collect_vec();
        let doubt = (!doubts.is_empty()).then(|| format!("That is doubtful: {}.", listed(&doubts)));
        let faults = (self.theirs.faults > Some(0) && !is_flawed(self.theirs)).then(|| {
            let share = Typed.value(FAULT_RATE, self.theirs);
            format!(
                "{} has faults on {share} of these rays.",
                opening(test_of(self.theirs))
            )
        });
        let misses = (self.ours.true_hits == Some(0)).then(|| "No ray truly hits anything.".into());
        chain!(doubt, faults, misses).collect()
    }

    /// After how many rays the time that they save has made up for the build.
    pub fn payback(&self) -> Option<String> {
        let Some(build) = self.theirs.prepare_ms else {
            return Some("The time of the tree's build is not known, and is not counted.".into());
        };
        // A build that includes an upload is set against ours.
        let beside = with_build(&[self.theirs])
            .number(self.ours)
            .zip(self.ours.time_ms);
        let extra = build - beside.map_or(0.0, |(both, trace)| both - trace);
        let saved = TIME.number(self.ours)? - TIME.number(self.theirs)?;
        let outcome = match round(extra / saved * self.ours.ray_count as f64, 2) {
            _ if self.is_too_close() => "may never pay for itself at this size".into(),
            _ if saved <= 0.0 => "never pays for itself at this size".into(),
            ..=1.0 => "has paid for itself with the first ray".into(),
            rays => format!(
                "at these rates has paid for itself after about {}",
                counted(rays.ceil() as u64, "ray")
            ),
        };
        Some(format!(
            "The tree's build takes {}, and {outcome}.",
            duration(build)
        ))
    }
}

/// What a row ran on, if that is known. A user's tracer is taken at its word.
fn hardware(row: &Row) -> Option<String> {
    let device = match row.is_users() {
        true => &row.stated_device,
        false => &row.device,
    };
    let is_cpu = device.eq_ignore_ascii_case(CPU);
    Some(match row.threads {
        Some(threads) if is_cpu || device.is_empty() || !row.is_users() => {
            counted(threads, "CPU thread")
        }
        Some(threads) => format!("{} of {device}", counted(threads, "thread")),
        None if device.is_empty() => return None,
        None if is_cpu && row.is_users() => "an unknown number of CPU threads".into(),
        None if is_cpu => "the CPU".into(),
        None => device.clone(),
    })
}
