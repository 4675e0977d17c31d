mod errors;
mod factor;
mod speed;

use super::*;
use crate::results::made_up::{at, external, grid, results, row, speeds};

fn printed(rows: impl IntoIterator<Item = Row>) -> String {
    of(&[results(rows)]).lines(true).join("\n")
}

/// The paragraph that the findings open with.
fn answer(rows: impl IntoIterator<Item = Row>) -> String {
    of(&[results(rows)]).lines(false).remove(0)
}

/// The one line that has `topic`.
fn line_on(topic: &str, folder: Results) -> String {
    let lines = of(&[folder]).lines(true);
    let found: Vec<_> = lines.iter().filter(|line| line.contains(topic)).collect();
    assert_eq!(found.len(), 1, "`{topic}` in {lines:#?}");
    found[0].clone()
}

#[track_caller]
fn assert_says(line: &str, parts: &[&str]) {
    for part in parts {
        assert!(line.contains(part), "`{part}` is not in: {line}");
    }
}

fn watertight(row: Row) -> Row {
    Row {
        kernel: "watertight".into(),
        epsilon: None,
        ..row
    }
}

#[test]
fn conditions_are_stated_once_and_details_only_on_request() {
    let soup = speeds().into_iter().map(|row| Row {
        scene: "soup".into(),
        ..row
    });
    let findings = of(&[results(grid(&[-3, -2, 0], &[-7]).into_iter().chain(soup))]);
    let text = findings.lines(false).join("\n");
    assert_says(
        &text,
        &[
            "given: Made-up GPU, icosphere, random rays, 1,280 triangles, 65,536 rays.\n\nSpeed (soup, 65,536 triangles)\n",
        ],
    );
    assert!(
        ["Made-up GPU", "random rays", "1e-7"]
            .iter()
            .all(|words| text.matches(words).count() == 1),
        "{text}"
    );
    assert!(
        ["collapsed", "slots", "× rays", "lesson"]
            .iter()
            .all(|words| !text.contains(words)),
        "{text}"
    );
    assert_says(
        &findings.lines(true).join("\n"),
        &["Details", "slots", "× rays"],
    );
}

#[test]
fn a_usual_condition_is_stated_only_where_a_row_has_another() {
    let beside = |other: Row| printed(grid(&[-3, -2, 0], &[-7]).into_iter().chain([other]));
    let strict = Row {
        arithmetic: "strict".into(),
        ..row()
    };
    assert_says(&beside(strict), &["native arithmetic"]);
    assert!(!beside(external("my tree")).contains("arithmetic"));
}

#[test]
fn an_experiment_chooses_its_first_finding_if_the_rows_have_it() {
    let first = |topic: Option<Topic>| {
        let mut folder = results([grid(&[-3, -2, 0], &[-7]), speeds()].concat());
        folder.manifest.outline.topic = topic.map(Into::into);
        of(&[folder]).topics[0].topic.unwrap()
    };
    assert_eq!(
        [None, Some(Topic::Speed), Some(Topic::Acne)].map(first),
        [Topic::Epsilon, Topic::Speed, Topic::Epsilon]
    );
}

#[test]
fn trouble_is_reported_and_the_quote_comes_last() {
    let mut rows = speeds();
    rows[0].warnings = "only 2 samples; the work is too small".into();
    rows[1].warnings = "only 2 samples".into();
    rows.push(Row {
        status: crate::results::row::Status::Failed.into(),
        reason: "the device was lost".into(),
        seed: 1,
        ..row()
    });
    let mut folder = results(rows);
    folder.manifest.planned_rows = 20;
    folder.manifest.quote = true;
    folder.manifest.drift = Some(crate::results::manifest::Drift {
        row: 0,
        first_ms: 1.0,
        last_ms: 1.3,
        significant: true,
    });
    let lines = of(&[folder]).lines(false);
    assert_says(
        &lines.concat(),
        &[
            "In 2 rows, only 2 samples.",
            "1 row failed on Made-up GPU: the device was lost.",
            "13 of 20 rows",
            "took 1 ms at first, and 1.3 ms",
        ],
    );
    assert_says(
        lines.last().unwrap(),
        &[
            "On Made-up GPU",
            "tuned",
            "998 G tests per second",
            "65,536 random rays",
            "device timestamps",
            "loses none",
        ],
    );
    assert_eq!(
        of(&[results([])]).lines(true),
        ["Warnings", "  No row has been measured."]
    );
}
