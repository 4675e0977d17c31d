//! Renders an experiment's images.

use std::path::Path;

use crate::base::limits::LONGEST_WAIT;
use crate::base::notice::tell;
use crate::base::numbers::counted;
use crate::base::{Error, Result};
use crate::commands::render::render;
use crate::plan::image::ImageSpec;
use crate::results::manifest::Image;
use crate::tracer::open::OpenTracer;

pub fn image_of(spec: &ImageSpec) -> Image {
    Image {
        file: format!("{}.png", spec.name),
        caption: spec.caption.clone(),
    }
}

/// An image that cannot be made costs the report that image, and nothing else.
pub fn images(specs: &[ImageSpec], folder: &Path) -> Vec<Image> {
    if !specs.is_empty() {
        tell!("Rendering {}.", counted(specs.len() as u64, "image"));
    }
    let mut images = Vec::new();
    // Neighbouring images mostly share a device, and so its compiled shaders.
    let mut last = None;
    for spec in specs {
        let choice = (&spec.axes.tracer[0], &spec.axes.device[0], spec.stride);
        let kept = last.take().filter(|(known, _)| *known == choice);
        let tracer = kept.map_or_else(|| open(spec), |(_, tracer)| Ok(tracer));
        let image = image_of(spec);
        let rendered = tracer.and_then(|tracer| {
            let (_, tracer) = last.insert((choice, tracer));
            render(tracer, &spec.axes, &spec.picture, &folder.join(&image.file))
        });
        match rendered {
            Ok(_) => images.push(image),
            Err(error) => tell!("The image `{}` is left out: {error}", spec.name),
        }
    }
    images
}

fn open(spec: &ImageSpec) -> Result<OpenTracer> {
    let mut open = OpenTracer::open(&spec.axes.tracer[0], &spec.axes.device[0], LONGEST_WAIT)?;
    match (spec.stride, &mut open) {
        (Some(stride), OpenTracer::Exhaustive(device)) => device.set_vertex_stride(stride)?,
        (Some(_), _) => {
            return Err(Error::Unsupported(
                "only the exhaustive tracer has a stride".into(),
            ));
        }
        (None, _) => {}
    }
    Ok(open)
}
