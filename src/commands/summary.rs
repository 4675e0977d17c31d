//! What `trace` and `judge` say of all their rays together.

use itertools::Itertools;

use crate::base::numbers::Notation::Typed;
use crate::base::numbers::{count, counted, short};
use crate::base::words::{Cause, Verdict};
use crate::geometry::scene::Scene;
use crate::judge::tally::Tally;
use crate::present::findings::{acne_and_leaks, how_wrong, misplacement, too_coarse};
use crate::results::row::Row;

pub const UNROUNDED: &str = "The answers fit the numbers as they were given better than their f32 values, \
    so they are judged by those numbers, as a tracer in f64 reads them.";

/// Several lines, of which the first continues a sentence.
pub fn summary(tally: &Tally, scene: &Scene) -> String {
    let row = Row::of_scene(scene).with_tally(tally);
    let with_count = |&verdict: &Verdict| format!("{} {verdict}", count(tally.count(verdict)));
    let verdicts = Verdict::ALL.iter().map(with_count).join(", ");
    let lines = [
        Some(severities(&row)),
        scene.unrounded.as_ref().map(|_| UNROUNDED.into()),
        acne_and_leaks(&row).map(|flaws| format!("Leaving the surface gives {flaws}.")),
        tally.own_acne.advice(),
        row.diagnosis_line(),
        Some(format!("{}: {verdicts}.", counted(tally.rays, "ray"))),
        Some(if tally.are_counts {
            miscounts(tally, &row)
        } else {
            losses(tally, scene)
        }),
        (tally.count(Verdict::FalseRejection) > 0 && !tally.are_counts).then(|| {
            format!(
                "Of the lost rays, {} escaped and hit nothing, and {} hit something farther.",
                count(tally.escaped),
                count(tally.count(Verdict::FalseRejection) - tally.escaped)
            )
        }),
        misplacement(&row).map(|misplaced| format!("Misplaced: {misplaced}.")),
        distance_errors(&row),
        exact_steps(tally, scene),
        tally
            .weights_warning()
            .map(|warning| format!("Note that {warning}.")),
    ];
    lines.iter().flatten().join("\n")
}

fn severities(row: &Row) -> String {
    let faults = match row.faults.unwrap_or_default() {
        0 => "no fault".into(),
        faults => counted(faults, "fault"),
    };
    let found = format!("{faults} in {}", counted(row.ray_count, "ray"));
    if let Some(why) = too_coarse(row) {
        return format!("{found}, but {why}.");
    }
    let rounding = row
        .wrong_by_rounding()
        .zip(row.margin_max_ulps)
        .map(|(rays, margin)| {
            format!(
                " Rounding explains {}: each is right for a ray at most {} ULPs away.",
                counted(rays, "wrong answer"),
                short(margin)
            )
        });
    format!("{found}.{}", rounding.unwrap_or_default())
}

fn miscounts(tally: &Tally, row: &Row) -> String {
    let sides = match tally.wrong_parity {
        Some(0) => "Every count has the right parity.".into(),
        Some(rays) => format!(
            "The parity is wrong for {}, which puts the origin on the wrong side of the surface.",
            counted(rays, "ray")
        ),
        None => "The parity is not judged, since that needs a closed scene and no culling.".into(),
    };
    match row.wrong_answers() {
        Some(0) => sides,
        _ => format!("{}\n{sides}", how_wrong(row)),
    }
}

fn losses(tally: &Tally, scene: &Scene) -> String {
    let causes = Cause::OF_LOSS
        .iter()
        .filter(|&&cause| cause != Cause::Unnamed && tally.with_cause(cause) > 0);
    let causes = String::from_iter(
        causes.map(|&cause| format!("; {} by {cause}", count(tally.with_cause(cause)))),
    );
    let loss = tally.loss().map(|loss| loss.describe("true hit", Typed));
    let lost = format!(
        "Lost: {}{causes}.",
        loss.unwrap_or("unknown, since no ray truly hits".into())
    );
    if scene.triangles.is_empty() {
        return lost;
    }
    format!(
        "{lost} {}, {} degenerate.",
        counted(scene.collapsed, "collapsed triangle"),
        count(scene.degenerate),
    )
}

fn distance_errors(row: &Row) -> Option<String> {
    Some(format!(
        "Error in t of the hits that agree, in ULPs: median {}, 99th percentile {}, largest {}.",
        short(row.t_error_median_ulps?),
        short(row.t_error_p99_ulps?),
        short(row.t_error_max_ulps?)
    ))
}

fn exact_steps(tally: &Tally, scene: &Scene) -> Option<String> {
    Some(format!(
        "The exact kernel's filter let through {} of a ray and a triangle, which is {} of them all.",
        counted(
            tally.exact_pairs.filter(|_| !scene.triangles.is_empty())?,
            "pair"
        ),
        Typed.percent(tally.exact_share(scene.triangles.len() as u64)?)
    ))
}
