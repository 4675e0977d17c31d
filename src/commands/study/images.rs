//! Renders an experiment's images.

use std::path::Path;

use crate::base::Result;
use crate::base::limits::LONGEST_WAIT;
use crate::base::listener::Listener;
use crate::base::numbers::counted;
use crate::commands::render::render;
use crate::devices::open::OpenTracer;
use crate::plan::image::ImageSpec;
use crate::results::manifest::Image;

pub fn image_of(spec: &ImageSpec) -> Image {
    Image {
        file: format!("{}.png", spec.name),
        caption: spec.caption.clone(),
        parts: Vec::new(),
    }
}

/// An image that cannot be made costs the report that image, and nothing else.
pub fn images(specs: &[ImageSpec], folder: &Path, listener: &Listener) -> Vec<Image> {
    if !specs.is_empty() {
        let images = counted(specs.len() as u64, "image");
        listener.step(format!("Rendering {images}."));
    }
    let mut images = Vec::new();
    // Neighbouring images mostly share a device, and so its compiled shaders.
    let mut last = None;
    for spec in specs {
        let choice = (&spec.axes.tracer[0], &spec.axes.device[0], spec.stride);
        let kept = last.take().filter(|(known, _)| *known == choice);
        let tracer = kept.map_or_else(|| open(spec, listener), |(_, tracer)| Ok(tracer));
        let image = image_of(spec);
        let rendered = tracer.and_then(|tracer| {
            let (_, tracer) = last.insert((choice, tracer));
            let path = folder.join(&image.file);
            render(tracer.as_mut(), &spec.axes, &spec.picture, &path, listener)
        });
        match rendered {
            Ok(sheet) => images.push(Image {
                parts: sheet.parts(),
                ..image
            }),
            Err(error) => listener.note(format!("The image `{}` is left out: {error}", spec.name)),
        }
    }
    images
}

fn open(spec: &ImageSpec, listener: &Listener) -> Result<Box<dyn OpenTracer>> {
    let mut open = spec.axes.first().open_tracer(LONGEST_WAIT, listener)?;
    spec.stride
        .map_or(Ok(()), |stride| open.set_vertex_stride(stride))
        .map(|()| open)
}
