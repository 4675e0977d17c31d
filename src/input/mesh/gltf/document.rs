//! The JSON of a glTF file and its buffers.
//!
//! Only the parts that shape geometry are parsed, so a broken texture or an extension for materials
//! stops nothing. Nodes are declared here because the `gltf` crate rounds their transforms to f32.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::extensions;
use super::meshopt::CompressedView;
use crate::base::error::invalid;
use crate::base::{Error, Result};
use crate::input::text::{quoted, whole_text};

const GLB_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// Wherever a document can name an accessor, it may also name none.
pub type AccessorIndex = Option<json::Index<json::Accessor>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    asset: AssetVersion,
    pub accessors: Vec<json::Accessor>,
    pub buffer_views: Vec<GltfView>,
    pub meshes: Vec<GltfMesh>,
    pub skins: Vec<GltfSkin>,
    pub nodes: Vec<GltfNode>,
    pub scenes: Vec<GltfScene>,
    pub scene: Option<usize>,
    buffers: Vec<GltfBuffer>,
    pub extensions_required: Vec<String>,
    pub extensions_used: Vec<String>,
    pub extensions: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AssetVersion {
    min_version: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GltfBuffer {
    byte_length: u64,
    uri: Option<String>,
    #[serde(default)]
    extensions: WithMeshopt<BufferRole>,
}

#[derive(Deserialize)]
struct BufferRole {
    /// Whether it only repeats compressed views, for programs that cannot decode those.
    #[serde(default)]
    fallback: bool,
}

impl GltfBuffer {
    fn is_fallback(&self) -> bool {
        self.extensions.meshopt().is_some_and(|role| role.fallback)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GltfView {
    pub buffer: usize,
    pub byte_offset: Option<u64>,
    pub byte_length: u64,
    pub byte_stride: Option<usize>,
    #[serde(default)]
    pub extensions: WithMeshopt<CompressedView>,
}

#[derive(Deserialize)]
pub struct WithMeshopt<T> {
    #[serde(rename = "KHR_meshopt_compression")]
    newer: Option<T>,
    #[serde(rename = "EXT_meshopt_compression")]
    older: Option<T>,
}

impl<T> Default for WithMeshopt<T> {
    fn default() -> Self {
        Self {
            newer: None,
            older: None,
        }
    }
}

impl<T> WithMeshopt<T> {
    pub fn meshopt(&self) -> Option<&T> {
        self.newer.as_ref().or(self.older.as_ref())
    }
}

#[derive(Deserialize)]
pub struct GltfMesh {
    pub primitives: Vec<json::mesh::Primitive>,
    /// Of its morph targets.
    #[serde(default)]
    pub weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GltfSkin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: AccessorIndex,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GltfScene {
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GltfNode {
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// In place of those of its mesh.
    pub weights: Option<Vec<f64>>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
}

#[derive(Deserialize)]
pub struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: InstanceAccessors,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct InstanceAccessors {
    pub translation: AccessorIndex,
    pub rotation: AccessorIndex,
    pub scale: AccessorIndex,
}

impl Document {
    /// The document, and the binary chunk if the file is a GLB that has one.
    pub fn parse(file: &[u8]) -> Result<(Self, Option<&[u8]>)> {
        let (text, chunk) = match file.starts_with(b"glTF") {
            true => glb_chunks(file)?,
            false => (file, None),
        };
        let text = whole_text(text)?;
        // Some exporters pad the text with zeros in place of spaces.
        let document = Self::from_json(text.trim_end_matches('\0'))
            .map_err(|cause| invalid!("not glTF 2.0: {cause}"))?;
        let least = document.asset.min_version.as_deref().unwrap_or("2.0");
        if least != "2.0" {
            let least = quoted(least.as_bytes());
            return Err(invalid!(
                "its minVersion is {least}, but only glTF 2.0 can be read"
            ));
        }
        extensions::check(&document)?;
        Ok((document, chunk))
    }

    /// JSON does not tell 3.0 from 3, but `serde` does.
    fn from_json(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text).or_else(|with_line| {
            let mut tree = serde_json::from_str(text)?;
            make_integers(&mut tree);
            serde_json::from_value(tree).map_err(|cause| {
                let is_same_fault = with_line.to_string().starts_with(&cause.to_string());
                if is_same_fault { with_line } else { cause }
            })
        })
    }

    /// The files that buffers name, for the document at `path`.
    pub fn buffer_files(&self, path: &Path) -> Result<Vec<PathBuf>> {
        let needed = self.buffers.iter().filter(|buffer| !buffer.is_fallback());
        let uris = needed.flat_map(|buffer| &buffer.uri);
        let external = uris.filter(|uri| !uri.starts_with("data:"));
        external.map(|uri| locate(uri, path)).collect()
    }

    /// The bytes of each buffer. One with no source is empty, which matters only if it is used.
    pub fn read_buffers<'a>(
        &self,
        path: &Path,
        mut chunk: Option<&'a [u8]>,
    ) -> Result<Vec<Cow<'a, [u8]>>> {
        let read = |(index, buffer): (usize, &GltfBuffer)| {
            let bytes = match buffer.uri.as_deref() {
                _ if buffer.is_fallback() => Ok(Vec::new()),
                None => return Ok(chunk.take().unwrap_or_default().into()),
                Some(uri) if uri.starts_with("data:") => decode(uri),
                Some(uri) => read_file(&locate(uri, path)?, buffer.byte_length),
            };
            let bytes = bytes.map_err(|cause| invalid!("buffer {index}: {cause}"))?;
            Ok(bytes.into())
        };
        self.buffers.iter().enumerate().map(read).collect()
    }
}

/// The JSON of a GLB file, and its binary chunk if it has one. Chunks of other kinds must be
/// skipped, which the `gltf` crate does not do.
fn glb_chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let number = |bytes: &[u8], at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk);
        word.map_or(0, |&word| u32::from_le_bytes(word) as usize)
    };
    let (version, stated, length) = (number(file, 4), number(file, 8), file.len());
    let mut rest = file
        .get(GLB_HEADER_BYTES..stated)
        .ok_or_else(|| invalid!("truncated: it has {length} bytes, its header says {stated}"))?;
    if version != 2 {
        return Err(invalid!("not a GLB 2.0 file: its version is {version}"));
    }
    let mut next_of_kind = |kind: &[u8]| {
        while let Some((header, body)) = rest.split_at_checked(CHUNK_HEADER_BYTES) {
            let (data, after) = body.split_at_checked(number(header, 0)).ok_or_else(|| {
                invalid!("truncated: a chunk is longer than the rest of the file")
            })?;
            rest = after;
            if header.ends_with(kind) {
                return Ok::<_, Error>(Some(data));
            }
        }
        Ok(None)
    };
    let json =
        next_of_kind(b"JSON")?.ok_or_else(|| invalid!("not a GLB 2.0 file: it has no JSON"))?;
    Ok((json, next_of_kind(b"BIN\0")?))
}

/// The entry that an index in the document refers to.
pub fn entry<'a, T>(entries: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    let count = entries.len();
    entries
        .get(index)
        .ok_or_else(|| invalid!("{kind} {index} is out of range: there are {count}"))
}

fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(fields) => fields.values_mut().for_each(make_integers),
        _ => {
            let is_whole = |number: &f64| (*number as u64 as f64).to_bits() == number.to_bits();
            if let Some(whole) = value.as_f64().filter(is_whole) {
                *value = (whole as u64).into();
            }
        }
    }
}

fn decode(uri: &str) -> Result<Vec<u8>> {
    let (_, data) = uri
        .split_once(";base64,")
        .ok_or_else(|| invalid!("embedded data must be base64"))?;
    let bytes = STANDARD_NO_PAD.decode(data.trim_end_matches('='));
    bytes.map_err(|cause| invalid!("embedded data is not base64: {cause}"))
}

fn locate(uri: &str, document: &Path) -> Result<PathBuf> {
    if uri.contains("://") {
        let uri = quoted(uri.as_bytes());
        return Err(invalid!(
            "the buffer {uri} is a URL; save it beside the file, and name it so"
        ));
    }
    let name = percent_decode_str(uri).decode_utf8_lossy();
    let folder = document.parent().unwrap_or(Path::new(""));
    let path = folder.join(name.replace('\\', "/"));
    // Reading a device or a pipe might never end.
    if !path.is_file() {
        let path = path.display();
        return Err(invalid!("the buffer {path} is missing, or is not a file"));
    }
    Ok(path)
}

fn read_file(path: &Path, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(length).read_to_end(&mut bytes))
        .map_err(|cause| invalid!("{}: {cause}", path.display()))?;
    if (bytes.len() as u64) < length {
        let path = path.display();
        let found = bytes.len();
        return Err(invalid!(
            "{path} is truncated: it has {found} of {length} bytes"
        ));
    }
    Ok(bytes)
}
