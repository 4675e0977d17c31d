//! How often the `exact` kernel needed its slow step.

use super::MeasuredRows;
use crate::base::numbers::Notation::Typed;
use crate::results::columns::{EXACT_SHARE, KERNEL};

pub fn line(measured: &MeasuredRows) -> Option<String> {
    let shares = measured
        .rows
        .iter()
        .filter_map(|&row| Some((EXACT_SHARE.number(row)?, row)));
    let (most, row) = shares.clone().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let least = shares.map(|(share, _)| share).fold(most, f64::min);
    let [least, most] = [least, most].map(|share| Typed.percent(share));
    let setting = measured.setting(row, &[KERNEL]);
    let lead = "The exact kernel needs its exact step for";
    Some(match least == most {
        true => format!("{lead} {most} of all pairs ({setting})."),
        false => format!("{lead} {least} to {most} of all pairs. It needs it most with {setting}."),
    })
}
