//! `report.html`: one file that works offline, with the charts' own files beside it.

mod interactive;
mod provenance;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use rayon::prelude::*;

use crate::charts::{self, Chart, Style};
use crate::results::manifest::Image;
use crate::results::overlay::overlay;
use crate::results::saved::{CHARTS, IMAGES, MANIFEST, REPORT, Results};
use crate::{Error, Result, findings};

/// Writes `charts/` and `report.html` into `out`, and returns the findings.
pub fn publish(results: &[Results], out: &Path, style: &Style) -> Result<Vec<String>> {
    let charts = charts::draw(results, style)?;
    let asked = results
        .iter()
        .flat_map(|folder| &folder.manifest.charts)
        .map(|spec| &spec.name);
    for name in
        asked.filter(|name| !name.is_empty() && charts.iter().all(|chart| chart.name != **name))
    {
        eprintln!("The chart `{name}` is left out: no row has its values.");
    }
    let findings = findings::of(results);
    let html = page(results, &findings, &charts, style)?;

    let folder = out.join(CHARTS);
    std::fs::create_dir_all(&folder).map_err(Error::writing(&folder))?;
    charts
        .par_iter()
        .try_for_each(|chart| chart.save(&folder))?;
    let path = out.join(REPORT);
    std::fs::write(&path, html).map_err(Error::writing(&path))?;
    Ok(findings)
}

fn page(
    results: &[Results],
    findings: &[String],
    charts: &[Chart],
    style: &Style,
) -> Result<String> {
    let rows = overlay(results);
    let distinct = |text: fn(&Results) -> &str| {
        let mut texts: Vec<&str> = Vec::new();
        for text in results.iter().map(text) {
            if !text.is_empty() && !texts.contains(&text) {
                texts.push(text);
            }
        }
        texts
    };
    let titles = distinct(|folder| &folder.manifest.title);
    let title = if titles.is_empty() {
        "raygauge results".into()
    } else {
        titles.join(" · ")
    };

    let mut body = element("h1", &title);
    body.extend(
        distinct(|folder| &folder.manifest.question)
            .iter()
            .map(|question| element("p", question)),
    );
    let items: String = findings
        .iter()
        .map(|finding| element("li", finding))
        .collect();
    body += &section("Findings", &format!("<ul>\n{items}</ul>\n"));
    body += &section(
        "Charts",
        &charts.iter().map(chart_figure).collect::<String>(),
    );
    let images = results.iter().flat_map(|folder| {
        folder
            .manifest
            .images
            .iter()
            .map(move |image| image_figure(folder, image))
    });
    body += &section("Images", &images.collect::<Result<String>>()?);
    if results.iter().any(|folder| folder.manifest.interactive) {
        body += &section("Try it", &interactive::figures(&rows));
    }
    body += &section("Rows", &table::rows(&rows));
    body += &section("Devices", &provenance::devices(results));
    body += &section("To reproduce", &provenance::commands(results));

    Ok(format!(
        "<!doctype html>\n<html lang=\"en\" class=\"{}\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         {}<style>\n{}</style>\n<main>\n{body}</main>\n",
        style.theme,
        element("title", &title),
        include_str!("report.css"),
    ))
}

fn chart_figure(chart: &Chart) -> String {
    let link = |format: &str| {
        format!(
            "<a href=\"{CHARTS}/{}.{format}\">{format}</a>",
            escape(&chart.name)
        )
    };
    format!(
        "<figure>\n<div class=\"chart\" role=\"img\" aria-label=\"{title}. {}\">\n{}</div>\n\
         <figcaption>{title}. Files: {}</figcaption>\n</figure>\n",
        escape(&chart.caption),
        chart.svg,
        ["svg", "png", "pdf", "csv"].map(link).join(" "),
        title = escape(&chart.title),
    )
}

fn image_figure(folder: &Results, image: &Image) -> Result<String> {
    if Path::new(&image.file).file_name() != Some(image.file.as_ref()) {
        let cause = format!(
            "the image `{}` is not a file in the folder `{IMAGES}`",
            image.file
        );
        return Err(Error::in_file(&folder.folder.join(MANIFEST), cause));
    }
    let path = folder.folder.join(IMAGES).join(&image.file);
    let content = match std::fs::read(&path) {
        Ok(png) => format!(
            "<img alt=\"{}\" src=\"data:image/png;base64,{}\">\n",
            escape(&image.caption),
            BASE64.encode(png)
        ),
        // An unfinished run has yet to render it.
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            element("p", &format!("{IMAGES}/{} is missing.", image.file))
        }
        Err(cause) => return Err(Error::in_file(&path, cause)),
    };
    Ok(format!(
        "<figure>\n{content}{}</figure>\n",
        element("figcaption", &image.caption)
    ))
}

/// A section with nothing in it is left out.
fn section(heading: &str, html: &str) -> String {
    if html.is_empty() {
        String::new()
    } else {
        element("h2", heading) + html
    }
}

fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>\n", escape(text))
}

/// Text as it must be written in an element or in double quotes.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
