//! Tells the report and charts that raygauge wrote in a folder from a user's files beside them.
//!
//! Every release's report links to its charts, so it serves as their list.

use std::path::{Path, PathBuf};

use super::saved::{CHART_FORMATS, CHARTS, DECKS, REPORT};
use crate::base::{Error, Result};
use crate::system::files::{check_no_link, hash_file};

/// Texts that every report holds, and every chart's SVG file. Each release must keep them.
const REPORT_MARKS: [&str; 2] = ["<html lang=\"en\" class=", "<h2>To reproduce</h2>"];
const CHART_MARKS: [&str; 2] = [
    "stroke-linejoin=\"round\"",
    "\"DejaVu Sans, Verdana, sans-serif\"",
];

const SIGNATURE_START: &str = "<!-- raygauge chart ";

pub struct Published {
    /// The names of the charts in the report, if there is one.
    pub charts: Vec<String>,
    /// The files of slides that are still as we wrote them. The report has their hashes, since they are meant to be edited.
    pub decks: Vec<PathBuf>,
}

impl Published {
    /// Refuses a folder whose report is someone else's, or whose report or charts lead out of it.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(REPORT);
        check_no_link(&path)?;
        check_no_link(&folder.join(CHARTS))?;
        let report = text_if_any(&path)?;
        if !report.is_empty() && !has_marks(&report, REPORT_MARKS) {
            return Err(not_ours(&path));
        }
        let link = format!("<a href=\"{CHARTS}/");
        let names = report
            .split(&link)
            .skip(1)
            .filter_map(|rest| rest.split('"').next()?.strip_suffix(".svg"));
        let charts = names.filter(|name| is_plain_name(name)).map(String::from);
        let mut decks = Vec::new();
        for path in DECKS.map(|name| folder.join(name)) {
            check_no_link(&path)?;
            if path.is_file() && report.contains(&hash_file(&path)?) {
                decks.push(path);
            }
        }
        Ok(Self {
            decks,
            charts: charts.collect(),
        })
    }

    /// Refuses to draw the chart `name` over a user's file.
    pub fn check_free(&self, folder: &Path, name: &str) -> Result<()> {
        let files @ [svg, ..] = &chart_files(folder, name);
        let is_listed = self.charts.iter().any(|chart| chart == name);
        // A run that was stopped, or a report that was deleted, leaves charts that are not listed.
        let svg = text_if_any(svg)?;
        let is_a_copy = svg.contains(SIGNATURE_START) && !svg.contains(&signature(name));
        if is_listed || (has_marks(&svg, CHART_MARKS) && !is_a_copy) {
            return Ok(());
        }
        let taken = files.iter().find(|file| file.exists());
        taken.map_or(Ok(()), |file| Err(not_ours(file)))
    }
}

/// Ends a chart's SVG file, so that a copy under another name is known as the user's.
pub fn signature(name: &str) -> String {
    // A comment may not hold two hyphens in a row.
    format!("{SIGNATURE_START}{} -->", name.replace('-', "_"))
}

/// The files of one chart, in the order of [`CHART_FORMATS`].
pub fn chart_files(folder: &Path, name: &str) -> [PathBuf; 4] {
    CHART_FORMATS.map(|format| folder.join(CHARTS).join(format!("{name}.{format}")))
}

/// Whether a name from a saved file stays inside the folder that it is joined to.
pub fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name() == Some(name.as_ref())
}

fn has_marks(text: &str, marks: [&str; 2]) -> bool {
    marks.iter().all(|mark| text.contains(mark))
}

fn text_if_any(path: &Path) -> Result<String> {
    match std::fs::read(path) {
        Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
        Err(_) if !path.is_file() => Ok(String::new()),
        Err(cause) => Err(Error::in_file(path, cause)),
    }
}

pub fn not_ours(path: &Path) -> Error {
    Error::in_file(
        path,
        "raygauge did not write this file, and it would be lost; move it and try again, or choose another --out",
    )
}
