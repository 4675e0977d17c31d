//! Which glTF extensions can be passed over, and which would leave the geometry wrong.

use std::path::Path;

use super::document::Document;
use crate::base::error::invalid;
use crate::base::{Error, Result};
use crate::input::text::quoted;

const APPLIED: [&str; 3] = [
    "EXT_mesh_gpu_instancing",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
];
/// Names have the form `VENDOR_subject_detail`. These subjects leave geometry alone.
const HARMLESS_SUBJECTS: [&str; 16] = [
    "animation",
    "audio",
    "blend",
    "environment",
    "image",
    "light",
    "lightmap",
    "lights",
    "material",
    "materials",
    "packing",
    "technique",
    "techniques",
    "texture",
    "textures",
    "xmp",
];
const HARMLESS: [&str; 5] = [
    "CESIUM_primitive_outline",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_structural_metadata",
    "KHR_binary_glTF",
];
/// It adds a centre to every position. The centre is in the Earth's axes and not in glTF's, and
/// programs differ on how the two are related.
const RELATIVE_TO_CENTRE: &str = "CESIUM_RTC";
/// Positions mean nothing without it, even in a file that does not call it required.
const QUANTIZED: &str = "WEB3D_quantized_attributes";

pub fn check(document: &Document) -> Result<()> {
    let rtc = document.extensions.get(RELATIVE_TO_CENTRE);
    let centre = rtc.and_then(|extension| extension["center"].as_array());
    if centre.is_some_and(|centre| centre.iter().any(|part| part.as_f64() != Some(0.0))) {
        return Err(invalid!(
            "the extension `{RELATIVE_TO_CENTRE}` moves the mesh, and is not supported; export the \
             mesh without it, and use --offset to study it far from the origin"
        ));
    }
    let needed = document
        .extensions_used
        .iter()
        .filter(|name| *name == QUANTIZED);
    match needed
        .chain(&document.extensions_required)
        .find(|name| !is_understood(name))
    {
        Some(name) => Err(unsupported(name)),
        None => Ok(()),
    }
}

/// A file must be right without an extension that it does not require, but not every file is.
pub fn notes_on_unknown(document: &Document, path: &Path) -> Vec<String> {
    let unknown = document
        .extensions_used
        .iter()
        .filter(|name| !is_understood(name));
    Vec::from_iter(unknown.map(|name| {
        format!(
            "{} uses the extension {}, which it does not require. It is ignored.",
            path.display(),
            quoted(name.as_bytes())
        )
    }))
}

fn is_understood(name: &str) -> bool {
    let subject = name.split('_').nth(1).unwrap_or_default();
    APPLIED.contains(&name)
        || HARMLESS.contains(&name)
        || name == RELATIVE_TO_CENTRE
        || (HARMLESS_SUBJECTS.contains(&subject) && !name.contains("displacement"))
}

pub fn unsupported(extension: &str) -> Error {
    let name = quoted(extension.as_bytes());
    invalid!("the extension {name} is not supported; export the mesh without it")
}
