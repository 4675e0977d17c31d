//! The page of the class, and that of one file.

use std::cmp::Reverse;

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{MarkedClass, MarkedFile};

const STYLE: &str = concat!(
    include_str!("../../present/report/report.css"),
    include_str!("../../course/feedback.css"),
    include_str!("class.css")
);

fn page(title: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { header { h1 { (title) } } section { (content) } }
        }
    }
}

/// It names no other student, so it can be handed back.
pub fn feedback_page(MarkedFile { file, marking }: &MarkedFile) -> Markup {
    page(
        file,
        html! {
            (marking.summary_html())
            @if !marking.checks.is_empty() { h2 { "The checks" } (marking.checks_html()) }
        },
    )
}

fn bar(count: usize, most: usize) -> Markup {
    html! { td.bar { span style={ "width: " (85 * count / most.max(1)) "%" } {} " " (count) } }
}

fn spread(class: &MarkedClass) -> Markup {
    let tens = class.marks().into_iter().counts_by(|mark| mark / 10);
    let most = tens.values().copied().max().unwrap_or(0);
    html! {
        table.class {
            thead { tr { th { "mark" } th { "files" } } }
            @for ten in (0..=10).rev() {
                tr { th scope="row" { (10 * ten) @if ten < 10 { " to " (10 * ten + 9) } } (bar(tens.get(&ten).copied().unwrap_or(0), most)) }
            }
        }
    }
}

fn commonest_bugs(class: &MarkedClass) -> Markup {
    let by_name = class
        .files
        .iter()
        .flat_map(|one| &one.marking.mistakes)
        .into_group_map_by(|found| found.name);
    let bugs = Vec::from_iter(
        by_name
            .into_iter()
            .sorted_by_key(|(name, found)| (Reverse(found.len()), *name)),
    );
    html! {
        @if let Some((_, commonest)) = bugs.first() {
            p { "A file with several bugs counts for each." }
            table.class {
                thead { tr { th { "bug" } th { "files" } th { "what the first of those students reads" } } }
                @for (name, found) in &bugs {
                    tr { th scope="row" { (name) } (bar(found.len(), commonest.len())) td { (found[0].text) } }
                }
            }
        } @else {
            p { "No file has a bug." }
        }
    }
}

fn files<'a>(files: impl Iterator<Item = &'a MarkedFile>) -> Markup {
    html! {
        table.class {
            thead { tr { th { "file" } th { "mark" } th { "bugs" } } }
            @for one in files {
                tr {
                    td { a href=(one.page()) { (one.file) } }
                    td { @if let Some(mark) = one.marking.mark { (mark) } }
                    td { (one.marking.mistakes.iter().map(|found| found.name).join(", ")) }
                }
            }
        }
    }
}

pub fn class_page(class: &MarkedClass) -> Markup {
    let needs_reading = |one: &&MarkedFile| one.marking.needs_reading();
    page(
        "The marks of the class",
        html! {
            p.answer { (class.summary()) }
            h2 { "The spread of marks" }
            (spread(class))
            h2 { "The commonest bugs" }
            (commonest_bugs(class))
            @if class.files.iter().any(|one| needs_reading(&one)) {
                h2 { "To read yourself" }
                p { "These did not run, or have a bug whose cause is not known. So their marks do not say how near they came." }
                (files(class.files.iter().filter(needs_reading)))
            }
            h2 { "Every file" }
            (files(class.files.iter()))
            p.conditions {
                "Marked by raygauge " (env!("CARGO_PKG_VERSION")) "."
                @if let Some(device) = &class.device { " GLSL ran on " (device) "." }
            }
        },
    )
}
