//! The report's charts and images, with links that save them even if the report is passed on alone.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use maud::{Markup, PreEscaped, html};

use super::interactive;
use crate::base::{Error, Result};
use crate::plan::outline::{SLIDERS, WEIGHTS};
use crate::present::charts::Chart;
use crate::results::manifest::Image;
use crate::results::published::is_plain_name;
use crate::results::row::Row;
use crate::results::saved::{CHARTS, IMAGES, MANIFEST, Results};

#[derive(Clone, Copy, PartialEq)]
pub enum FigureKind {
    Chart,
    Image,
    Interactive,
}

/// The figures that have no place in the report yet. Each is shown once.
pub struct Figures(Vec<(FigureKind, String, Markup)>);

impl Figures {
    pub fn of(results: &[Results], charts: &[Chart], rows: &[Row]) -> Result<Self> {
        let charts = charts
            .iter()
            .map(|chart| (FigureKind::Chart, chart.name.clone(), chart_figure(chart)));
        let mut figures = Vec::from_iter(charts);
        for folder in results {
            for image in &folder.manifest.images {
                let name = image.file.trim_end_matches(".png").into();
                figures.push((FigureKind::Image, name, image_figure(folder, image)?));
            }
        }
        let manifests = || results.iter().map(|folder| &folder.manifest);
        let sections = manifests().flat_map(|manifest| &manifest.outline.sections);
        let named = Vec::from_iter(sections.flat_map(|section| &section.figures));
        let wants_all = manifests().any(|manifest| manifest.interactive);
        let movable = [
            (WEIGHTS, Some(interactive::weights())),
            (SLIDERS, interactive::sliders(rows)),
        ];
        for (name, figure) in movable {
            if wants_all || named.iter().any(|named| *named == name) {
                figures.extend(figure.map(|figure| (FigureKind::Interactive, name.into(), figure)));
            }
        }
        Ok(Self(figures))
    }

    pub fn take_named(&mut self, name: &str) -> Option<Markup> {
        self.take(|_, own| own == name)
            .reduce(|first, next| html! { (first) (next) })
    }

    pub fn take_all(&mut self, kind: FigureKind) -> Markup {
        html! { @for figure in self.take(|own, _| own == kind) { (figure) } }
    }

    fn take(
        &mut self,
        is_wanted: impl Fn(FigureKind, &str) -> bool,
    ) -> impl Iterator<Item = Markup> {
        let taken = self
            .0
            .extract_if(.., move |(kind, name, _)| is_wanted(*kind, name));
        taken.map(|(.., figure)| figure)
    }
}

/// A link that holds its whole file.
pub fn download(file: &str, media_type: &str, bytes: &[u8], text: &str) -> Markup {
    html! { a download=(file) href={ "data:" (media_type) ";base64," (BASE64.encode(bytes)) } { (text) } }
}

fn chart_figure(chart: &Chart) -> Markup {
    let file = |format: &str| format!("{}.{format}", chart.name);
    let [width, height] = chart.pixels;
    html! {
        figure.chart data-width=(width) data-height=(height) {
            div role="img" aria-label={ (chart.title) ". " (chart.caption) } {
                div.wide { (PreEscaped(&chart.svg)) }
                div.narrow { (PreEscaped(&chart.narrow_svg)) }
            }
            figcaption.save {
                "Save as"
                // The script makes these two from the picture. A later run reads the charts' names from them.
                @for format in ["svg", "png"] {
                    " " a href={ (CHARTS) "/" (file(format)) } data-format=(format) { (format.to_uppercase()) }
                }
                " " (download(&file("pdf"), "application/pdf", &chart.pdf, "PDF"))
                " " (download(&file("csv"), "text/csv", &chart.csv, "CSV"))
            }
        }
    }
}

fn image_figure(folder: &Results, image: &Image) -> Result<Markup> {
    if !is_plain_name(&image.file) {
        let cause = format!(
            "the image `{}` is not a file in the folder `{IMAGES}`",
            image.file
        );
        return Err(Error::in_file(&folder.folder.join(MANIFEST), cause));
    }
    let path = folder.folder.join(IMAGES).join(&image.file);
    let content = match std::fs::read(&path) {
        Ok(png) => html! {
            img alt=(image.caption) src={ "data:image/png;base64," (BASE64.encode(png)) };
        },
        // An unfinished run has yet to render it.
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            html! { p { (IMAGES) "/" (image.file) " is missing." } }
        }
        Err(cause) => return Err(Error::in_file(&path, cause)),
    };
    Ok(html! { figure { (content) figcaption { (image.caption) } } })
}
