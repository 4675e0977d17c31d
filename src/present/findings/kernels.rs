//! What each kernel costs, beside the faults that it has.

use super::conditions::Conditions;
use super::phrases::{advice_rank, is_same_task, is_unchanged};
use super::speed::{row_to_quote, speed_up};
use super::{Draft, MeasuredRows};
use crate::base::numbers::Notation::{Typed, Typeset};
use crate::base::numbers::short;
use crate::plan::outline::Topic;
use crate::present::charts::Selection;
use crate::present::names::{COURSE_KERNEL, is_built_in, opening, test_of};
use crate::present::onset::highest;
use crate::results::column::Content;
use crate::results::columns::{BOX_TEST, DEVICE, EPSILON, FAULT_RATE, KERNEL, SPHERE_TEST};
use crate::results::grouping::{Rows, agree, axes_except, group};
use crate::results::row::Row;
use crate::tracer::loops::Loop;

pub fn draft<'a>(measured: &MeasuredRows<'a>) -> Option<Draft<'a>> {
    let timed = measured
        .such_that(|row| row.is_exhaustive() && !row.has_only_spheres() && row.time_ms.is_some());
    let course = row_to_quote(&timed.such_that(|row| row.kernel == COURSE_KERNEL))?;
    let others = timed.such_that(|row| {
        row.kernel != COURSE_KERNEL
            && agree(row, course, &axes_except(&[KERNEL, EPSILON, SPHERE_TEST]))
            && row.has_own_sphere_test() == course.has_own_sphere_test()
            && (row.epsilon.is_none() || row.epsilon == course.epsilon)
    });
    let mut others = Vec::from_iter(group(&others, &[KERNEL]).iter().map(|same| same[0]));
    others.sort_by_key(|row| advice_rank(row));
    others.first()?;

    // Every kernel fails at some scale. Where that is an untimed sweep of its own, it has its own finding.
    let faultiest = |kernel: &Row| {
        let rows = measured.such_that(|row| {
            agree(row, kernel, &[KERNEL, BOX_TEST, DEVICE, EPSILON])
                && (is_unchanged(row) || row.time_ms.is_some())
        });
        highest(&rows, FAULT_RATE)
    };
    let conditions = Conditions::of(course, &[KERNEL]);
    let faults = |kernel: &Row| match faultiest(kernel) {
        Some(row) if row.faults > Some(0) => {
            let share = Typed.value(FAULT_RATE, row);
            let aside = conditions.aside(row, &[KERNEL]);
            format!("has faults on up to {share} of the rays{aside}")
        }
        Some(_) => "has no fault in these rays".into(),
        None => "was not judged for faults".into(),
    };
    let speed = |row: &Row| match speed_up(measured, row, KERNEL, COURSE_KERNEL.word()) {
        Some(ratio) => format!(", and runs {}", beside_course(short(ratio))),
        None => String::new(),
    };
    let line = |row: &Row| format!("{} {}{}.", opening(test_of(row)), faults(row), speed(row));

    let is_sound = |row: &Row| faultiest(row).is_some_and(|row| row.faults == Some(0));
    let better = others
        .iter()
        .position(|row| is_sound(row))
        .filter(|_| !is_sound(course));
    let lead = others.remove(better.unwrap_or(0));
    let claim = match better {
        Some(_) => format!("{} can replace the course's test.", opening(test_of(lead))),
        None if course.faults.is_none() => {
            "The kernels can be compared only by their speed.".into()
        }
        None => "Choose a kernel by its faults first, and then by its speed.".into(),
    };
    let mut sentences = vec![format!("The course's test {}.", faults(course)), line(lead)];
    if course.schedule != Loop::Simple && others.iter().chain([&lead]).any(|row| is_built_in(row)) {
        sentences.push(format!(
            "In the {} loop few pairs reach the kernel, so `--loop simple` shows its cost better.",
            course.schedule
        ));
    } else if better.is_some() {
        sentences.push(format!("Choose it with `--kernel {}`.", lead.kernel));
    }
    let more = Vec::from_iter(others.into_iter().map(line));
    let draft = Draft::new(Topic::Kernels, &claim, sentences, conditions);
    Some(draft.with_more(more).covering(timed))
}

fn beside_course(ratio: String) -> String {
    format!("at {ratio} times the speed of the course's test")
}

/// For a chart of errors against speed: what the fastest kernel without any costs.
pub fn title(chart: &Selection) -> Option<String> {
    let speed = chart.request.along[0];
    let measure = chart.request.measure;
    let course = chart.rows.such_that(|row| row.kernel == COURSE_KERNEL);
    let course = highest(&course, measure).filter(|row| measure.number(row) > Some(0.0))?;
    let sound = chart.rows.such_that(|row| {
        measure.number(row) == Some(0.0)
            && row.kernel != COURSE_KERNEL
            && is_same_task(row, course)
            && row.screens() == course.screens()
            && agree(row, course, &chart.facets)
    });
    let best = highest(&sound, speed).filter(|_| matches!(speed.content, Content::Speed(_)))?;
    Some(format!(
        "{} with {}, {}{}",
        Typeset.amount(measure, best),
        chart.named(best, &chart.series),
        beside_course(Typeset.number(speed.number(best)? / speed.number(course)?, 2)),
        chart.setting(course, &chart.series)
    ))
}
