//! STL, binary and ASCII. Reader crates miss truncation, or stop after the first solid.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use glam::{DVec3, Vec3};

use super::builder::{Builder, check_triangle_count, vector};
use crate::base::error::invalid;
use crate::base::{Error, Result};
use crate::geometry::mesh::Mesh;
use crate::input::text::{Lines, quoted, words};

/// Eighty free bytes and the number of facets.
const HEADER_BYTES: usize = 84;
/// A normal, three vertices and two spare bytes.
const FACET_BYTES: usize = 50;

pub fn read(path: &Path) -> Result<Mesh> {
    let open = || -> std::io::Result<_> {
        let file = File::open(path)?;
        let mut header = Vec::new();
        (&file).take(HEADER_BYTES as u64).read_to_end(&mut header)?;
        Ok((file.metadata()?.len(), header, BufReader::new(file)))
    };
    let (length, header, body) = open().map_err(Error::input)?;
    let Some(&count) = header.get(HEADER_BYTES - 4..).and_then(<[u8]>::first_chunk) else {
        return read_ascii(path);
    };
    let count = u64::from(u32::from_le_bytes(count));
    let needed = HEADER_BYTES as u64 + count * FACET_BYTES as u64;

    // A binary header may start with "solid" too, so the size decides.
    if length == needed {
        return read_binary(body, count);
    }
    read_ascii(path).or_else(|cause| {
        // Any four bytes of text spell a count that is over the limit.
        if check_triangle_count(count).is_err() && header.trim_ascii_start().starts_with(b"solid") {
            return Err(cause);
        }
        // Some exporters pad the file, by less than a facet.
        if (needed..needed + FACET_BYTES as u64).contains(&length) {
            return read_binary(body, count);
        }
        let fault = match length < needed {
            true => "truncated",
            false => "too long",
        };
        let binary = format!("{count} triangles take {needed} bytes, and it has {length}");
        Err(invalid!(
            "as binary STL it is {fault} ({binary}); as ASCII STL, {cause}"
        ))
    })
}

fn read_binary(mut body: impl Read, count: u64) -> Result<Mesh> {
    check_triangle_count(count)?;
    let mut builder = Builder::default();
    let mut add_facet = || {
        let mut facet = [0; FACET_BYTES];
        body.read_exact(&mut facet).map_err(Error::input)?;
        let floats = facet.as_chunks().0;
        let mut corner = |first: usize| {
            let position = [0, 1, 2].map(|axis| f32::from_le_bytes(floats[first + axis]).into());
            builder.shared_vertex(DVec3::from_array(position), Vec3::ZERO)
        };
        let corners = [corner(3)?, corner(6)?, corner(9)?];
        builder.face(&corners, 0)
    };
    for triangle in 0..count {
        add_facet().map_err(|cause| invalid!("triangle {triangle}: {cause}"))?;
    }
    builder.finish(&[])
}

fn read_ascii(path: &Path) -> Result<Mesh> {
    let mut lines = Lines::open(path)?;
    let mut reader = AsciiReader::default();
    let mut line = Vec::new();
    while lines.read(&mut line)? {
        line.make_ascii_lowercase();
        reader.line(&line).map_err(|cause| lines.blame(cause))?;
    }
    if reader.place != Nesting::Outside {
        return Err(lines.blame("the file ends before `endsolid`: it is truncated"));
    }
    reader.builder.finish(&[(reader.solids, "empty solids")])
}

#[derive(Default, Clone, Copy, PartialEq)]
enum Nesting {
    #[default]
    Outside,
    Solid,
    Facet,
}

#[derive(Default)]
struct AsciiReader {
    builder: Builder,
    place: Nesting,
    corners: Vec<u32>,
    solids: u64,
}

impl AsciiReader {
    fn line(&mut self, line: &[u8]) -> Result<()> {
        let mut words = words(line);
        while let Some(word) = words.next() {
            // Some exporters write `end facet` and `end loop`.
            let word = match (self.place, word) {
                (Nesting::Facet, b"end") => match words.next() {
                    Some(b"facet") => b"endfacet".as_slice(),
                    Some(b"loop") => b"endloop",
                    _ => word,
                },
                _ => word,
            };
            match (self.place, word) {
                // A name or a colour takes the rest of the line. No space need stand before a name.
                (Nesting::Outside, _) if word.starts_with(b"solid") => {
                    self.place = Nesting::Solid;
                    self.solids += 1;
                    break;
                }
                (Nesting::Solid, _) if word == b"end" || word.starts_with(b"endsolid") => {
                    self.place = Nesting::Outside;
                    break;
                }
                (Nesting::Solid, b"color") | (Nesting::Outside, b"\x1a") => break,
                (Nesting::Solid, b"facet") => self.place = Nesting::Facet,
                (Nesting::Solid, b"facetnormal") | (Nesting::Facet, b"normal") => {
                    self.place = Nesting::Facet;
                    words.by_ref().take(3).for_each(drop);
                }
                (Nesting::Facet, b"outer" | b"loop" | b"outerloop" | b"endloop") => {}
                (Nesting::Facet, b"vertex") => {
                    let position = vector(&mut words)?;
                    self.corners
                        .push(self.builder.shared_vertex(position, Vec3::ZERO)?);
                }
                (Nesting::Facet, b"endfacet") => {
                    if self.corners.len() < 3 {
                        return Err(invalid!("a facet has only {} vertices", self.corners.len()));
                    }
                    self.builder.face(&self.corners, 0)?;
                    self.corners.clear();
                    self.place = Nesting::Solid;
                }
                (place, _) => {
                    let expected = match place {
                        Nesting::Outside => "`solid`",
                        Nesting::Solid => "`facet` or `endsolid`",
                        Nesting::Facet => "`vertex` or `endfacet`",
                    };
                    return Err(invalid!("expected {expected}, found {}", quoted(word)));
                }
            }
        }
        Ok(())
    }
}
