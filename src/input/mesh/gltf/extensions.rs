//! Which glTF extensions can be passed over, and which would leave the geometry wrong.

use std::path::Path;

use super::document::Document;
use crate::base::error::invalid;
use crate::base::{Error, Result};
use crate::input::text::quoted;

const APPLIED: [&str; 5] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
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
    let used = document.extensions_used.iter();
    let needed = used.filter(|name| *name == QUANTIZED);
    let mut needed = needed.chain(&document.extensions_required);
    let unknown = needed.find(|name| !is_understood(name));
    unknown.map_or(Ok(()), |name| Err(unsupported(name)))
}

/// A file must be right without an extension that it does not require, but not every file is.
pub fn notes_on_unknown(document: &Document, path: &Path) -> Vec<String> {
    let note = |name: &String| {
        let file = path.display();
        let name = quoted(name.as_bytes());
        format!("{file} uses the extension {name}, which it does not require. It is ignored.")
    };
    let used = document.extensions_used.iter();
    used.filter(|name| !is_understood(name)).map(note).collect()
}

/// Data may be absent because the file uses compression without requiring it. Else `cause` holds.
pub fn why_absent(document: &Document, cause: Error) -> Error {
    let mut used = document.extensions_used.iter();
    let compression = used.find(|name| name.ends_with("_compression") && !is_understood(name));
    compression.map_or(cause, |name| unsupported(name))
}

fn is_understood(name: &str) -> bool {
    let subject = name.split('_').nth(1).unwrap_or_default();
    APPLIED.contains(&name)
        || HARMLESS.contains(&name)
        || name == RELATIVE_TO_CENTRE
        || (HARMLESS_SUBJECTS.contains(&subject) && !name.contains("displacement"))
}

fn unsupported(extension: &str) -> Error {
    let name = quoted(extension.as_bytes());
    invalid!("the extension {name} is not supported; export the mesh without it")
}
