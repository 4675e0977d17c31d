//! Wavefront OBJ. Reader crates turn lines into faces, and refuse much that exporters write.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use glam::Vec3;

use super::builder::{Builder, check_vertex_count, vector};
use super::polygon;
use crate::base::error::invalid;
use crate::base::{Error, Result};
use crate::geometry::mesh::Mesh;
use crate::input::text::{Lines, number, parse, quoted, words};
use crate::system::files::write_whole;

const NO_NORMAL: u32 = u32::MAX;

pub fn read(path: &Path) -> Result<Mesh> {
    let mut lines = Lines::open(path)?;
    let mut reader = Reader::default();
    let mut line = Vec::new();
    while lines.read(&mut line)? {
        while let Some(backslash) = continuation(&line) {
            line[backslash] = b' ';
            lines.append(&mut line)?;
        }
        let outcome = reader.statement(&line, lines.number());
        outcome.map_err(|cause| lines.blame(cause))?;
    }
    reader.finish()
}

/// Where the backslash is that joins the next line to this one.
fn continuation(line: &[u8]) -> Option<usize> {
    let start = line.trim_ascii_end().strip_suffix(b"\\")?;
    // A comment or a name may end in a Windows path.
    let ends_in_path = match words(start).next().unwrap_or_default() {
        [b'#', ..] => true,
        b"g" | b"o" | b"usemtl" | b"mtllib" => !start.ends_with(b" "),
        _ => false,
    };
    (!ends_in_path).then_some(start.len())
}

fn without_comment(line: &[u8]) -> &[u8] {
    match line.iter().position(|&byte| byte == b'#') {
        // Old Windows programs print infinity as `1.#INF`, which must not be read as 1.
        Some(hash) if !line[..hash].ends_with(b"1.") => &line[..hash],
        _ => line,
    }
}

/// The highest index that faces use. It is checked last, as a face may precede its vertices.
#[derive(Default)]
struct Highest {
    index: u64,
    line: u64,
}

impl Highest {
    /// Counts `word` from 0, given how many entries come before this line.
    fn resolve(&mut self, word: &[u8], defined: usize, line: u64) -> Result<u32> {
        let index: i64 = parse(word).ok_or_else(|| invalid!("{} is not an index", quoted(word)))?;
        let from_one = match index {
            ..0 => defined as i64 + 1 + index,
            _ => index,
        };
        if from_one < 1 {
            return Err(invalid!(
                "index {index} is out of range: 1 is the first, -1 the latest"
            ));
        }
        if from_one as u64 > self.index {
            self.index = from_one as u64;
            self.line = line;
        }
        Ok((from_one - 1) as u32)
    }

    fn check(&self, count: usize, kind: &str) -> Result<()> {
        let Self { index, line } = *self;
        if index > count as u64 {
            return Err(invalid!(
                "line {line}: {kind} {index} is out of range: there are {count}"
            ));
        }
        Ok(())
    }
}

#[derive(Default)]
struct Reader {
    builder: Builder,
    normals: Vec<Vec3>,
    /// Indices into `normals` for each triangle, up to the last one that has any.
    corner_normals: Vec<[u32; 3]>,
    highest_vertex: Highest,
    highest_normal: Highest,
    /// Materials are numbered as faces first use them.
    materials: HashMap<Vec<u8>, u32>,
    material_name: Vec<u8>,
    material: Option<u32>,
    face_vertices: Vec<u32>,
    face_normals: Vec<u32>,
    lines: u64,
    points: u64,
    free_forms: u64,
}

impl Reader {
    fn statement(&mut self, line: &[u8], line_number: u64) -> Result<()> {
        let mut words = words(without_comment(line));
        match words.next().unwrap_or_default() {
            b"v" | b"V" => {
                self.builder.vertex(vector(&mut words)?, Vec3::ZERO)?;
                // A weight or a colour may follow, but not a statement that lost its line break.
                words.try_for_each(|word| number(word).map(drop))?;
            }
            b"vn" | b"VN" => {
                check_vertex_count(self.normals.len() as u64 + 1)?;
                // C libraries spell an undefined normal in many ways, such as `-1.#IND`.
                let normal = vector(&mut words).unwrap_or_default().as_vec3();
                let usable = Some(normal).filter(|normal| normal.is_finite());
                self.normals.push(usable.unwrap_or_default());
            }
            b"f" | b"F" | b"fo" => self.face(words, line_number)?,
            b"usemtl" => {
                self.material_name = line.trim_ascii()["usemtl".len()..].trim_ascii().to_vec();
                self.material = None;
            }
            b"l" => self.lines += 1,
            b"p" => self.points += 1,
            b"curv" | b"curv2" | b"surf" => self.free_forms += 1,
            // The empty word is a comment, and DOS ends files with this control character.
            b"" | b"\x1a" => {}
            [b'a'..=b'z' | b'A'..=b'Z'] | [b'a'..=b'z' | b'A'..=b'Z', b'A'..=b'z', ..] => {}
            // Passing over a damaged vertex would shift every later index.
            other => return Err(invalid!("{} is not an OBJ statement", quoted(other))),
        }
        Ok(())
    }

    fn face<'a>(&mut self, corners: impl Iterator<Item = &'a [u8]>, line: u64) -> Result<()> {
        self.face_vertices.clear();
        self.face_normals.clear();
        let vertices = self.builder.mesh.positions.len();
        let normals = self.normals.len();
        for corner in corners {
            let mut parts = corner.split(|&byte| byte == b'/');
            let word = parts.next().unwrap_or_default();
            let vertex = self.highest_vertex.resolve(word, vertices, line)?;
            let normal = match parts.nth(1) {
                None | Some(b"") => NO_NORMAL,
                Some(word) => self.highest_normal.resolve(word, normals, line)?,
            };
            self.face_vertices.push(vertex);
            self.face_normals.push(normal);
        }
        if let count @ ..3 = self.face_vertices.len() {
            return Err(invalid!("a face needs 3 corners, and has {count}"));
        }
        if self.face_normals.iter().any(|&normal| normal != NO_NORMAL) {
            self.corner_normals
                .resize(self.builder.mesh.triangles.len(), [NO_NORMAL; 3]);
            self.corner_normals.extend(polygon::fan(&self.face_normals));
        }
        let material = *self.material.get_or_insert_with(|| {
            let next = self.materials.len() as u32;
            let name = self.material_name.clone();
            *self.materials.entry(name).or_insert(next)
        });
        self.builder.face(&self.face_vertices, material)
    }

    fn finish(mut self) -> Result<Mesh> {
        let vertices = self.builder.mesh.positions.len();
        self.highest_vertex.check(vertices, "vertex")?;
        // Tools that strip the normals from a file often leave their indices in the faces.
        if !self.normals.is_empty() && !self.corner_normals.is_empty() {
            self.highest_normal.check(self.normals.len(), "normal")?;
            self.attach_normals()?;
        }
        self.builder.finish(&[
            (vertices as u64, "vertices"),
            (self.lines, "lines"),
            (self.points, "points"),
            (self.free_forms, "free-form curves or surfaces"),
        ])
    }

    /// Gives each vertex the normal of its first corner, and copies it for corners with another.
    fn attach_normals(&mut self) -> Result<()> {
        let builder = &mut self.builder;
        let mut taken = vec![false; builder.mesh.positions.len()];
        builder.mesh.normals = vec![Vec3::ZERO; taken.len()];
        self.corner_normals
            .resize(builder.mesh.triangles.len(), [NO_NORMAL; 3]);
        for (triangle, normals) in self.corner_normals.iter().enumerate() {
            for (corner, &normal) in normals.iter().enumerate() {
                let normal = *self.normals.get(normal as usize).unwrap_or(&Vec3::ZERO);
                let vertex = builder.mesh.triangles[triangle][corner] as usize;
                if !std::mem::replace(&mut taken[vertex], true) {
                    builder.mesh.normals[vertex] = normal;
                } else if builder.mesh.normals[vertex] != normal {
                    builder.mesh.triangles[triangle][corner] =
                        builder.shared_vertex(builder.mesh.positions[vertex], normal)?;
                }
            }
        }
        Ok(())
    }
}

/// Writes geometry that loads again with the same bits.
pub fn write_obj(
    path: &Path,
    positions: impl Iterator<Item = Vec3>,
    triangles: impl Iterator<Item = [u32; 3]>,
) -> Result<()> {
    let write = |file: &mut File| -> std::io::Result<()> {
        let mut file = BufWriter::new(file);
        // The shortest digits of an f32 can change it when they are read as f64 and then rounded.
        for [x, y, z] in positions.map(|position| position.as_dvec3().to_array()) {
            writeln!(file, "v {x:?} {y:?} {z:?}")?;
        }
        for [a, b, c] in triangles.map(|triangle| triangle.map(|index| u64::from(index) + 1)) {
            writeln!(file, "f {a} {b} {c}")?;
        }
        file.flush()
    };
    write_whole(path, |file| write(file).map_err(Error::writing(path)))
}
