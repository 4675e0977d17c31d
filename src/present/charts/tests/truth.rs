//! Reads the numbers out of a title as a reader would, and holds them against the rows under it.

use itertools::Itertools;
use lazy_regex::{regex, regex_captures};
use proptest::prelude::*;

use super::*;
use crate::base::left_out::leave_out;
use crate::base::numbers::round;
use crate::results::columns::{BIAS, LEAK_RATE, LOOP, RAY_COUNT, SCALE, TRIANGLES};
use crate::results::grouping::{TRACER_AXES, group};

const NUMBER: &str = r"[\d,.]*\d(?:×10)?[⁻⁰¹²³⁴-⁹]*%?";

/// `1,000`, `24%`, `10⁻⁵` or `2×10⁵`.
fn number(text: &str) -> f64 {
    let lower = |letter: char| "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".chars().position(|raised| raised == letter);
    let (plain, raised): (String, String) =
        text.chars().partition(|&letter| lower(letter).is_none());
    let exponent = String::from_iter(
        raised
            .chars()
            .map(|letter| char::from(b"0123456789-"[lower(letter).unwrap()])),
    );
    let typed = match plain.strip_suffix("10").filter(|_| !raised.is_empty()) {
        Some("") => format!("1e{exponent}"),
        Some(times) => format!("{}e{exponent}", times.trim_end_matches('×')),
        None => plain.replace(',', "").replace('%', "e-2"),
    };
    typed.parse().unwrap()
}

/// The numbers that stand for each `#` of a pattern.
fn numbers<const N: usize>(title: &str, pattern: &str) -> Option<[f64; N]> {
    let pattern = lazy_regex::Regex::new(&pattern.replace('#', &format!("({NUMBER})"))).unwrap();
    let found = pattern.captures(title)?;
    Some(std::array::from_fn(|place| number(&found[place + 1])))
}

/// Checks every claim of a form that it knows, and returns how many there were.
fn check_title(chart: &Selection) -> usize {
    let title = &chart.title();
    let measure = chart.request.measure;
    let value = |row: &Row| measure.number(row).unwrap();
    let most = |rows: &[&Row]| rows.iter().map(|row| value(row)).fold(0.0, f64::max);
    let is_about = |told: f64, truly: f64| (told / truly - 1.0).abs() < 0.05;
    let mut claims = Vec::new();

    if let Some(&x) = chart
        .request
        .along
        .first()
        .filter(|_| chart.request.kind == ChartKind::Lines)
    {
        let is_named = |curve: &Vec<&Row>| {
            title
                .to_lowercase()
                .starts_with(chart.setting(curve[0], &[x]).trim())
        };
        let curve = chart
            .curves(&chart.rows)
            .into_iter()
            .find(is_named)
            .unwrap_or_default();
        let side = |place: f64, sign: f64| {
            curve.such_that(|row| sign * (x.number(row).unwrap() / place - 1.0) > -1e-9)
        };
        for (way, sign) in [("down", 1.0), ("up", -1.0)] {
            if let Some([end]) = numbers(title, &format!("nder 1% of [a-z ]+ {way} to [a-z ]*#")) {
                claims.push(most(&side(end, sign)) < 0.01 && most(&side(end, -sign)) >= 0.01);
                claims.extend(
                    numbers(title, "all by #")
                        .map(|[by]| side(by, -sign).iter().all(|row| value(row) >= 0.99)),
                );
                claims.extend(numbers(title, "most by #").map(|[by]| most(&side(by, sign)) >= 0.5));
            }
        }
        if let Some([low, high]) = numbers(title, "nder 1% of [a-z ]+ from [a-z ]*# to #") {
            claims.push(most(&side(low, 1.0).such_that(|row| x.number(row) <= Some(high))) < 0.01);
        }
        claims.extend(
            numbers(title, "at worst # (?:below|beyond|outside)")
                .map(|[worst]| is_about(worst, most(&curve))),
        );
    }
    if let Some([up_to]) = numbers(title, "^Up to # of") {
        let tests = group(&chart.rows, &TRACER_AXES);
        let least = tests.iter().map(|rows| most(rows)).fold(1.0, f64::min);
        claims.push(is_about(up_to, most(&chart.focus())));
        claims.push(
            numbers(title, "at most #")
                .map_or(least == 0.0, |[told]| (least..=1.1 * least).contains(&told)),
        );
    }
    if let Some([low, high]) = numbers(title, "0.1% with biases from # to #(?:$|, and [^w])") {
        let is_under = |row: &Row| value(row) < 0.001 && LEAK_RATE.number(row) < Some(0.001);
        let is_named = |row: &Row| (low..=high).contains(&round(BIAS.number(row).unwrap(), 7));
        let unnamed = chart.rows.count(|row| is_under(row) != is_named(row));
        claims.push(unnamed == u64::from(title.contains("too close to call")));
    }
    if let Some([below, above]) = numbers(title, "the course's test has failed by # and by #") {
        let is_there = |row: &Row| [below, above].contains(&round(SCALE.number(row).unwrap(), 7));
        claims.push(
            chart
                .rows
                .count(|row| row.kernel == "lesson" && is_there(row) && value(row) >= 0.01)
                == 2,
        );
    }
    if let Some([from]) = numbers(title, "overtakes the tuned loop[a-zA-Z\\d ]*? at about #") {
        let is_speed = measure.name.ends_with("per_second");
        let heats = group(
            &chart
                .rows
                .such_that(|row| !row.is_exhaustive() || row.schedule == "tuned")
                .in_order_of(TRIANGLES),
            &[TRIANGLES],
        );
        let is_ahead = |heat: &&Vec<&Row>| {
            heat.in_order_of(measure)[usize::from(is_speed)].schedule != "tuned"
        };
        let is_beyond = |heat: &&Vec<&Row>| heat[0].triangles as f64 > from;
        let before = Vec::from_iter(
            heats
                .iter()
                .filter(|heat| (heat[0].triangles as f64) < from),
        );
        claims.push(
            heats.iter().filter(is_beyond).all(|heat| is_ahead(&heat))
                && !before.last().is_some_and(is_ahead),
        );
        let is_clear = |heat: &Vec<&Row>| 0.9 * most(heat) > value(heat.in_order_of(measure)[0]);
        let led_before = before.iter().any(|heat| is_ahead(heat) && is_clear(heat));
        claims.push(led_before == regex!("tuned loop[^,]* for good").is_match(title));
    }
    if let Some([size, factor]) = numbers(
        title,
        "at about #(?: triangles, [a-z' ]+)? is # times as fast",
    ) {
        let is_there = |row: &Row| {
            is_about(size, row.triangles as f64)
                && (!row.is_exhaustive() || row.schedule == "tuned")
        };
        let heat = chart.rows.such_that(is_there).in_order_of(measure);
        let rival = heat[usize::from(measure.name.ends_with("per_second"))];
        claims.push(!rival.is_exhaustive() && is_about(factor, most(&heat) / value(heat[0])));
    }
    if let Some((_, at_least, low, high)) = regex_captures!(
        r"^The [a-z' ]+ is (at least )?([\d.]+)(?: to ([\d.]+))? times as fast as",
        title
    ) {
        let tasks = group(&chart.rows, &[RAY_COUNT, TRIANGLES]);
        let leads = tasks
            .iter()
            .map(|rows| most(rows) / value(rows.in_order_of(measure)[0]));
        let (least, greatest) = leads.minmax().into_option().unwrap();
        claims.push(match at_least {
            "" => {
                is_about(number(low), least)
                    && is_about(number(if high.is_empty() { low } else { high }), greatest)
            }
            _ => number(low) <= least && is_about(number(low), least),
        });
        let fastest = tasks.last().unwrap().in_order_of(measure).pop().unwrap();
        let apart = chart
            .varying()
            .into_iter()
            .filter(|axis| ![RAY_COUNT, TRIANGLES].contains(axis))
            .collect_vec();
        claims.push(
            apart == [LOOP]
                || title
                    .to_lowercase()
                    .starts_with(&chart.named(fastest, &apart)),
        );
        claims
            .push(apart != [LOOP] || title.starts_with(&format!("The {} loop", fastest.schedule)));
    }

    assert!(claims.iter().all(|&holds| holds), "{title}: {claims:?}");
    let words = title
        .replace("16.7 ms", "")
        .replace("1080p", "")
        .replace("99th", "");
    // The name of a line keeps its own digits.
    let words = words
        .strip_prefix("With 20,480 triangles")
        .unwrap_or(&words);
    for quoted in lazy_regex::Regex::new(NUMBER).unwrap().find_iter(words) {
        let quoted = number(quoted.as_str());
        assert_eq!(round(quoted, 2), quoted, "{title}");
    }
    claims.len()
}

#[test]
fn the_titles_of_the_shipped_charts_are_round_and_true() {
    let Ok(folders) = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/results")) else {
        return leave_out(
            "results",
            "the shipped charts, which the published crate lacks",
        );
    };
    let mut checked = Vec::new();
    for folder in folders
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.join(MANIFEST).exists())
    {
        let results = [Results::open(&folder).unwrap()];
        let rows = overlay(&results);
        let histograms = histograms(&results).unwrap();
        for request in of_folders(&results, &rows).unwrap() {
            if Selection::new(&request, &rows, &histograms)
                .is_some_and(|chart| check_title(&chart) > 0)
            {
                checked.push(format!(
                    "{}/{}",
                    folder.file_name().unwrap().display(),
                    request.name
                ));
            }
        }
    }
    for name in [
        "kernels/loss-by-scale",
        "bvh/throughput-by-triangles",
        "course/bias",
        "course/tree",
        "break-even/exact",
        "baseline/throughput",
        "severity/severity",
        "tour/loss-by-scale",
    ] {
        assert!(
            checked.iter().any(|own| own == name),
            "{name} is not in {checked:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_onset_is_true_wherever_a_sweep_happens_to_sample(start in -6.0..-3.0, step in 0.25..3.0, count in 3..12) {
        let scales = (0..count).map(|place| 10_f64.powf(start + step * f64::from(place)));
        let rows = results(scales.chain([50.0, 100.0]).map(|scale| at(scale, 1e-7))).rows;
        let request = ChartRequest::read(&spec(LOSS_BY_SCALE)).unwrap();
        let histograms = Histograms::new();
        let chart = Selection::new(&request, &rows, &histograms).unwrap();
        prop_assert!(check_title(&chart) > 0, "{}", chart.title());
    }
}
