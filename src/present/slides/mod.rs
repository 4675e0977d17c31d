//! The slides of a lecture, as a PDF file to show and a PowerPoint file to edit.

mod layout;
mod pdf;
mod powerpoint;

use self::layout::{Illustration, Slide, SlideContent};
use super::charts::Chart;
use super::typeset;
use crate::base::listener::Listener;
use crate::base::{Error, Result};
use crate::plan::outline::paragraphs;
use crate::results::saved::{DECKS, IMAGES, Results};

/// The name and the content of each file of the deck, or none if the folder has no slides.
pub fn decks(
    folder: &Results,
    charts: &[Chart],
    listener: &Listener,
) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let manifest = &folder.manifest;
    if !manifest.outline.has_slides() {
        return Ok(Vec::new());
    }
    let mut slides = vec![Slide::opening(&manifest.title, &manifest.question)];
    for section in &manifest.outline.sections {
        for spec in &section.slides {
            let name = spec.figure.as_deref().unwrap_or_default();
            let chart = charts.iter().find(|chart| chart.name == name);
            let illustration = match chart {
                Some(chart) => Some(of_chart(chart)?),
                None => of_image(folder, name)?,
            };
            let title = match (spec.title.as_str(), chart) {
                ("", Some(chart)) => &chart.title,
                ("", None) => &section.title,
                (own, _) => own,
            };
            // A figure that could not be made has had its note.
            if illustration.is_none() && spec.figure.is_some() && spec.text.trim().is_empty() {
                continue;
            }
            let number = slides.len() + 1;
            let slide = Slide::of(SlideContent {
                title: title.replace('`', ""),
                paragraphs: paragraphs(&spec.text.replace('`', "")),
                illustration,
                footer: format!("{} · {number}", section.title),
            });
            if slide.overflows {
                listener.note(format!(
                    "Slide {number} has more text than fits. Split it into two slides."
                ));
            }
            slides.push(slide);
        }
    }
    let editable = powerpoint::write(&manifest.title, &slides)
        .map_err(|cause| Error::Failed(format!("cannot make {}: {cause}", DECKS[1])))?;
    Ok(DECKS
        .into_iter()
        .zip([pdf::write(&manifest.title, &slides)?, editable])
        .collect())
}

fn of_chart(chart: &Chart) -> Result<Illustration> {
    const PIXELS_HIGH: f32 = 900.0;
    let tree = typeset::parse(&chart.slide_svg)?;
    let pixels = typeset::rasterise(&tree, PIXELS_HIGH / tree.size().height())?;
    let png = typeset::palette_png(&pixels)
        .map_err(|cause| Error::Failed(format!("cannot draw {}: {cause}", chart.name)))?;
    Ok(Illustration {
        png,
        svg: Some(chart.slide_svg.clone()),
        size: [pixels.width(), pixels.height()].map(f64::from),
        description: chart.title.clone(),
    })
}

fn of_image(folder: &Results, name: &str) -> Result<Option<Illustration>> {
    let mut images = folder.manifest.images.iter();
    let Some(image) = images.find(|image| image.name() == name) else {
        return Ok(None);
    };
    let Some(png) = folder.read_image(image)? else {
        return Ok(None);
    };
    let size = typeset::png_size(&png)
        .map_err(|cause| Error::in_file(&folder.folder.join(IMAGES).join(&image.file), cause))?;
    Ok(Some(Illustration {
        png,
        svg: None,
        size: size.map(f64::from),
        description: image.caption.clone(),
    }))
}
