//! PLY. `ply-rs-bw` reads the header and binary records. Text records are read here, because it
//! refuses numbers such as `.5` and `nan`, and passes over surplus ones.

use std::io::{ErrorKind, Read};
use std::path::Path;

use glam::DVec3;
use itertools::Itertools;
use lazy_regex::{Captures, regex};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{
    ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult, PropertyType,
    ScalarType,
};

use super::builder::{Builder, SURPLUS, TRUNCATED, check_size, vertex_index};
use crate::base::error::invalid;
use crate::base::{Error, Result};
use crate::geometry::mesh::Mesh;
use crate::input::text::{Lines, number, parse, quoted, words};

const INDEX_LISTS: [&str; 2] = ["vertex_indices", "vertex_index"];
const MAX_DECLARATIONS: usize = 4096;

pub fn read(path: &Path) -> Result<Mesh> {
    let mut lines = Lines::open(path)?;
    let header = read_header(&mut lines)?;
    let vertices = check_header(&header)?;
    let mut builder = Builder::default();
    let mut line = Vec::new();
    let is_text = header.encoding == Encoding::Ascii;
    let elements = || header.elements.values();
    for element in elements().filter(|element| !element.properties.is_empty()) {
        for index in 0..element.count {
            let record = match header.encoding {
                Encoding::Ascii if lines.read(&mut line)? => PlyRecord::from_text(&line, element),
                Encoding::Ascii => Err(Error::input(TRUNCATED)),
                encoding => PlyRecord::from_binary(lines.rest(), encoding, element),
            };
            let added = record.and_then(|record| match element.name.as_str() {
                "vertex" => builder
                    .vertex(record.position, record.normal.as_vec3())
                    .map(drop),
                "face" => builder.face(&corners(&record.indices, vertices)?, record.material),
                "tristrips" => add_strips(&mut builder, &record, vertices),
                _ => Ok(()),
            });
            added.map_err(|cause| {
                let cause = invalid!("{} {index}: {cause}", element.name);
                if is_text { lines.blame(cause) } else { cause }
            })?;
        }
    }
    if lines.read(&mut line)? {
        return Err(Error::input(SURPLUS));
    }
    let contents = elements().map(|element| match element.name.as_str() {
        "vertex" => (element.count as u64, "vertices"),
        name => (element.count as u64, name),
    });
    builder.finish(&contents.collect_vec())
}

/// Each three corners in a row make a triangle, and every second one is wound the other way.
fn add_strips(builder: &mut Builder, record: &PlyRecord, vertices: usize) -> Result<()> {
    let ends_strip = |&index: &f64| index == -1.0 || index == f64::from(u32::MAX);
    for strip in record.indices.split(ends_strip) {
        for (at, &[a, b, c]) in corners(strip, vertices)?.array_windows().enumerate() {
            let triangle = if at % 2 == 0 { [a, b, c] } else { [b, a, c] };
            builder.face(&triangle, record.material)?;
        }
    }
    Ok(())
}

fn corners(indices: &[f64], vertices: usize) -> Result<Vec<u32>> {
    let check = |&index: &f64| vertex_index(index, vertices);
    indices.iter().map(check).collect()
}

/// A declaration with its name respelt if `ply-rs-bw` would refuse it, as it does `uv[0]` or `a.b`.
fn with_plain_name(line: &[u8]) -> String {
    let mut words = Vec::from_iter(words(line).map(String::from_utf8_lossy));
    let name = match &mut words[..] {
        [keyword, name, _] if keyword == "element" => Some(name),
        [keyword, _, .., name] if keyword == "property" => Some(name),
        _ => None,
    };
    if let Some(name) = name {
        let spell = |found: &Captures| format!("_{:x}_", found[0].bytes().format(""));
        let refused = regex!(r"[^\w-]|^[\d-]");
        *name = refused.replace_all(name, spell).into_owned().into();
    }
    words.join(" ")
}

fn read_header(lines: &mut Lines) -> Result<Header> {
    let parser = Parser::<PlyRecord>::new();
    let mut line = Vec::new();
    if !lines.read(&mut line)? || line.trim_ascii() != b"ply" {
        return Err(invalid!(
            "a PLY file starts with the line `ply`, and this one does not"
        ));
    }
    let mut text = String::from("ply\n");
    let mut declarations = 0;
    while line.trim_ascii() != b"end_header" {
        if !lines.read(&mut line)? {
            return Err(lines.blame("the file ends before `end_header`: it is truncated"));
        }
        match words(&line).next().unwrap_or_default() {
            b"element" | b"property" => declarations += 1,
            b"format" | b"end_header" => {}
            // Comments need not be UTF-8, and some exporters leave out the word `comment`.
            _ => continue,
        }
        let declaration = with_plain_name(&line);
        if parser.read_header_line(&declaration).is_err() {
            return Err(lines.blame(format!("{} is not a PLY declaration", quoted(&line))));
        }
        if declarations > MAX_DECLARATIONS {
            return Err(lines.blame(format!("over the limit of {MAX_DECLARATIONS} declarations")));
        }
        text += &declaration;
        text.push('\n');
    }
    let header = parser.read_header(&mut Reader::new(text.as_bytes())).map_err(|_| {
        invalid!("the header needs one `format` line, and an `element` line with a count above its properties")
    })?;
    let sizes = header.elements.values().map(|it| 1 + it.properties.len());
    if sizes.sum::<usize>() != declarations {
        return Err(invalid!(
            "the header declares an element or a property twice"
        ));
    }
    Ok(header)
}

/// Refuses what we would misread, and gives the number of vertices.
fn check_header(header: &Header) -> Result<usize> {
    let count = |element| header.elements.get(element).map_or(0, |it| it.count as u64);
    let is_list = |element: &str, name: &str| {
        let property = header.elements.get(element)?.properties.get(name)?;
        Some(matches!(property.data_type, PropertyType::List(..)))
    };
    check_size(count("face").max(count("tristrips")), count("vertex"))?;
    for faces in ["face", "tristrips"] {
        let lists_indices = |name: &&str| is_list(faces, name) == Some(true);
        if count(faces) > 0 && !INDEX_LISTS.iter().any(lists_indices) {
            let names = INDEX_LISTS.join("` or `");
            return Err(invalid!("faces have no list `{names}`"));
        }
    }
    for name in ["x", "y", "z"] {
        if count("vertex") > 0 && is_list("vertex", name) != Some(false) {
            return Err(invalid!("vertices have no coordinate `{name}`"));
        }
    }
    Ok(count("vertex") as usize)
}

/// The properties that we use, of a vertex or a face.
#[derive(Default)]
struct PlyRecord {
    position: DVec3,
    normal: DVec3,
    indices: Vec<f64>,
    material: u32,
}

impl PlyRecord {
    fn from_binary(
        source: &mut impl Read,
        encoding: Encoding,
        element: &ElementDef,
    ) -> Result<Self> {
        let record = match encoding {
            Encoding::BinaryBigEndian => Parser::new().read_big_endian_element(source, element),
            _ => Parser::new().read_little_endian_element(source, element),
        };
        record.map_err(|cause| match cause.kind() {
            ErrorKind::UnexpectedEof => Error::input(TRUNCATED),
            _ => Error::input(cause.to_string().replace("\n\t", " ")),
        })
    }

    fn from_text(line: &[u8], element: &ElementDef) -> Result<Self> {
        let mut record = Self::default();
        let mut words = words(line);
        for (name, property) in &element.properties {
            let too_few = || invalid!("too few values for `{name}`");
            let mut next = || words.next().ok_or_else(too_few);
            let word = next()?;
            match property.data_type {
                // As the binary form of the same file would hold it.
                PropertyType::Scalar(ScalarType::Float) => match parse::<f32>(word) {
                    Some(value) => record.set(name, value.into()),
                    None => record.set(name, number(word)?),
                },
                PropertyType::Scalar(_) => record.set(name, number(word)?),
                PropertyType::List(..) => {
                    let length: u32 = parse(word)
                        .ok_or_else(|| invalid!("{} is not the length of a list", quoted(word)))?;
                    let values = (0..length).map(|_| number(next()?));
                    record.set_list(name, values.collect::<Result<Vec<_>>>()?);
                }
            }
        }
        match words.next().map(quoted) {
            Some(word) => Err(invalid!("{word} is a value more than the header declares")),
            None => Ok(record),
        }
    }

    fn set(&mut self, name: &str, value: f64) {
        match name {
            "x" => self.position.x = value,
            "y" => self.position.y = value,
            "z" => self.position.z = value,
            "nx" => self.normal.x = value,
            "ny" => self.normal.y = value,
            "nz" => self.normal.z = value,
            "material_index" => self.material = value as u32,
            _ => {}
        }
    }

    fn set_list(&mut self, name: &str, values: Vec<impl Into<f64>>) {
        if INDEX_LISTS.contains(&name) {
            self.indices = values.into_iter().map(Into::into).collect();
        }
    }
}

impl PropertyAccess for PlyRecord {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match property {
            Property::Char(value) => self.set(name, value.into()),
            Property::UChar(value) => self.set(name, value.into()),
            Property::Short(value) => self.set(name, value.into()),
            Property::UShort(value) => self.set(name, value.into()),
            Property::Int(value) => self.set(name, value.into()),
            Property::UInt(value) => self.set(name, value.into()),
            Property::Float(value) => self.set(name, value.into()),
            Property::Double(value) => self.set(name, value),
            Property::ListChar(values) => self.set_list(name, values),
            Property::ListUChar(values) => self.set_list(name, values),
            Property::ListShort(values) => self.set_list(name, values),
            Property::ListUShort(values) => self.set_list(name, values),
            Property::ListInt(values) => self.set_list(name, values),
            Property::ListUInt(values) => self.set_list(name, values),
            Property::ListFloat(values) => self.set_list(name, values),
            Property::ListDouble(values) => self.set_list(name, values),
        }
        PropertyAccessResult::Set
    }
}
