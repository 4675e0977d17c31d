//! OFF, as Geomview defines it and as the ModelNet collection writes it.

use std::path::Path;

use glam::DVec3;

use super::builder::{Builder, SURPLUS, TRUNCATED, check_size, vector, vertex_index};
use crate::base::Result;
use crate::base::error::invalid;
use crate::geometry::mesh::Mesh;
use crate::input::text::{Lines, parse, quoted, words};

struct OffHeader {
    vertices: u64,
    faces: u64,
    has_normals: bool,
}

pub fn read(path: &Path) -> Result<Mesh> {
    let mut lines = Lines::open(path)?;
    let header = read_header(&mut lines)?;
    let mut builder = Builder::default();
    let mut line = Vec::new();
    for vertex in 0..header.vertices {
        expect_line(&mut lines, &mut line)?;
        add_vertex(&mut builder, &line, &header)
            .map_err(|cause| lines.blame(format!("vertex {vertex}: {cause}")))?;
    }
    for face in 0..header.faces {
        expect_line(&mut lines, &mut line)?;
        corners(&line, header.vertices)
            .and_then(|corners| builder.face(&corners, 0))
            .map_err(|cause| lines.blame(format!("face {face}: {cause}")))?;
    }
    while next_line(&mut lines, &mut line)? {
        // A few programs list the edges too.
        if words(&line).count() != 2 {
            return Err(lines.blame(SURPLUS));
        }
    }
    builder.finish(&[
        (header.vertices, "vertices"),
        (header.faces, "points or lines"),
    ])
}

/// The next line that holds more than a comment, without its comment.
fn next_line(lines: &mut Lines, line: &mut Vec<u8>) -> Result<bool> {
    while lines.read(line)? {
        line.truncate(line.iter().take_while(|&&byte| byte != b'#').count());
        if words(line).next().is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn expect_line(lines: &mut Lines, line: &mut Vec<u8>) -> Result<()> {
    match next_line(lines, line)? {
        true => Ok(()),
        false => Err(lines.blame(TRUNCATED)),
    }
}

fn read_header(lines: &mut Lines) -> Result<OffHeader> {
    let mut line = Vec::new();
    expect_line(lines, &mut line)?;
    // The keyword may be absent. The letters before it say what else each vertex has.
    let mut has_normals = false;
    let is_keyword = |word: &[u8]| word.eq_ignore_ascii_case(b"OFF");
    if let Some(at) = line.windows(3).position(is_keyword) {
        let letters = line[..at].trim_ascii();
        if !letters.iter().all(|letter| b"STCN".contains(letter)) {
            let keyword = quoted(&line[..at + 3]);
            return Err(lines.blame(format!("{keyword} is not an OFF file of three dimensions")));
        }
        has_normals = letters.contains(&b'N');
        // ModelNet joins the counts to the keyword.
        line.drain(..at + 3);
        if words(&line).next().is_none() {
            expect_line(lines, &mut line)?;
        }
    }
    if line.trim_ascii() == b"BINARY" {
        return Err(invalid!(
            "binary OFF is not supported; export the mesh as text"
        ));
    }
    let counts: Option<Vec<u64>> = words(&line).map(parse).collect();
    let Some(&[vertices, faces] | &[vertices, faces, _]) = counts.as_deref() else {
        return Err(lines.blame(format!(
            "expected `OFF` and the numbers of vertices, faces and edges, found {}",
            quoted(&line)
        )));
    };
    check_size(faces, vertices)?;
    Ok(OffHeader {
        vertices,
        faces,
        has_normals,
    })
}

/// A colour and texture coordinates may follow.
fn add_vertex(builder: &mut Builder, line: &[u8], header: &OffHeader) -> Result<()> {
    let mut words = words(line);
    let position = vector(&mut words)?;
    let normal = match header.has_normals {
        true => vector(&mut words)?,
        false => DVec3::ZERO,
    };
    builder.vertex(position, normal.as_vec3()).map(drop)
}

/// A colour may follow.
fn corners(line: &[u8], vertices: u64) -> Result<Vec<u32>> {
    let mut words = words(line);
    let too_few = || invalid!("it has fewer corners than its first number says");
    let mut next = || {
        let word = words.next().ok_or_else(too_few)?;
        parse::<u32>(word).ok_or_else(|| invalid!("{} is not a count or an index", quoted(word)))
    };
    let count = next()?;
    (0..count)
        .map(|_| vertex_index(next()?.into(), vertices as usize))
        .collect()
}
