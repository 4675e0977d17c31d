//! `report.html`: one file that works offline, with the charts' own files beside it.

mod figures;
mod interactive;
mod page;
mod provenance;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

use rayon::prelude::*;

use super::charts::{ChartFile, Style};
use super::findings::Findings;
use super::{charts, findings, slides};
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::results::published::{Published, chart_files};
use crate::results::saved::{CHARTS, REPORT, Results};
use crate::system::files::{remove, write_bytes};

/// Writes `charts/`, `report.html` and any slides into `out` in place of our earlier ones, and returns the
/// findings.
pub fn publish(
    results: &[Results],
    out: &Path,
    file: Option<&ChartFile>,
    style: &Style,
    listener: &Listener,
) -> Result<Findings> {
    let charts = charts::draw(results, file, style, listener)?;
    let asked = results
        .iter()
        .filter(|_| file.is_none_or(|file| file.keeps_others))
        .flat_map(|folder| &folder.manifest.charts)
        .map(|spec| &spec.name);
    let is_drawn = |name: &String| charts.iter().any(|chart| chart.name == *name);
    for name in asked.filter(|name| !name.is_empty() && !is_drawn(name)) {
        listener.note(format!(
            "The chart `{name}` is left out: no row has its values."
        ));
    }
    let findings = findings::of(results);
    let decks = match results
        .first()
        .filter(|_| file.is_none_or(|file| file.keeps_others))
    {
        Some(folder) => slides::decks(folder, &charts, listener)?,
        None => Vec::new(),
    };
    let html = page::page(results, &findings, &charts, &decks, style)?.into_string();

    let before = Published::read(out)?;
    for chart in &charts {
        before.check_free(out, &chart.name)?;
    }
    for stale in before.charts.iter().filter(|name| !is_drawn(name)) {
        chart_files(out, stale)
            .iter()
            .try_for_each(|path| remove(path))?;
    }
    let folder = out.join(CHARTS);
    std::fs::create_dir_all(&folder).map_err(Error::writing(&folder))?;
    for some in charts.chunks(style.charts_at_once()) {
        some.par_iter().try_for_each(|chart| chart.save(out))?;
    }
    before.decks.iter().try_for_each(|path| remove(path))?;
    for (name, bytes) in &decks {
        match out.join(name) {
            path if path.exists() => listener.note(format!(
                "{} is not as raygauge wrote it, so it stays as it is. Move it away to get a new one.",
                path.display()
            )),
            path => write_bytes(&path, bytes)?,
        }
    }
    write_bytes(&out.join(REPORT), html.as_bytes())?;
    Ok(findings)
}
