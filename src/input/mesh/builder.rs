//! Collects what a reader finds, within the limits, and turns it into a mesh.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use glam::{DVec3, Vec3};
use itertools::Itertools;

use super::polygon;
use crate::base::Result;
use crate::base::error::invalid;
use crate::base::limits::{MAX_TRIANGLES, MAX_VERTICES};
use crate::geometry::mesh::Mesh;
use crate::input::text::number;
use crate::system::memory::{self, scene_bytes};

pub const TRUNCATED: &str = "the file ends here: it is truncated";
pub const SURPLUS: &str = "there is more data than the header's counts describe";

/// Slots of the table that finds repeated vertices. Files keep neighbours close together, so a
/// fixed table finds most repeats, where a map of all vertices would outgrow the mesh.
const RECENT_VERTICES: usize = 1 << 18;

/// The memory is checked each time that a mesh has so many more triangles, or vertices.
const GROWTH_STEP: usize = 1 << 20;

#[derive(Default)]
pub struct Builder {
    pub mesh: Mesh,
    /// The triangles of each face with over three corners. They are fans until all vertices are known.
    polygons: Vec<Range<u32>>,
    recent: Vec<u32>,
}

impl Builder {
    pub fn vertex(&mut self, position: DVec3, normal: Vec3) -> Result<u32> {
        let index = self.mesh.positions.len();
        check_vertex_count(index as u64 + 1)?;
        self.check_growth(index..index + 1)?;
        if !position.is_finite() {
            let position = position.to_array();
            return Err(invalid!("the position {position:?} is not finite"));
        }
        self.mesh.positions.push(position);
        // Exporters write NaN where a normal is undefined. No measurement depends on one.
        if normal != Vec3::ZERO && normal.is_finite() {
            self.mesh.normals.resize(index, Vec3::ZERO);
            self.mesh.normals.push(normal);
        }
        Ok(index as u32)
    }

    /// Refuses a mesh that outgrows the memory before it does, as one of its lists gains `places`.
    fn check_growth(&self, places: Range<usize>) -> Result<()> {
        match places.start / GROWTH_STEP == places.end / GROWTH_STEP {
            true => Ok(()),
            false => memory::check(memory::mesh_bytes(&self.mesh)),
        }
    }

    /// Like `vertex`, but reuses a recent one with the same bits.
    pub fn shared_vertex(&mut self, position: DVec3, normal: Vec3) -> Result<u32> {
        let bits = |position: DVec3| position.to_array().map(f64::to_bits);
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(bits(position));
        let slot = hash as usize % RECENT_VERTICES;
        self.recent.resize(RECENT_VERTICES, u32::MAX);
        let known = self.recent[slot] as usize;
        if self.mesh.positions.get(known).copied().map(bits) != Some(bits(position))
            || self.mesh.normals.get(known).copied().unwrap_or_default() != normal
        {
            self.recent[slot] = self.vertex(position, normal)?;
        }
        Ok(self.recent[slot])
    }

    /// Adds `corners.len() - 2` triangles. The reader checks the indices before `finish`.
    pub fn face(&mut self, corners: &[u32], material: u32) -> Result<()> {
        check_count(
            corners.len() as u64,
            polygon::MAX_CORNERS as u64,
            "corners of one face",
        )?;
        let first = self.mesh.triangles.len();
        let end = first + corners.len().saturating_sub(2);
        check_triangle_count(end as u64)?;
        self.check_growth(first..end)?;
        self.mesh.triangles.extend(polygon::fan(corners));
        if corners.len() > 3 {
            self.polygons.push(first as u32..end as u32);
        }
        if material != 0 {
            self.mesh.materials.resize(first, 0);
            self.mesh.materials.resize(end, material);
        }
        Ok(())
    }

    /// `contents` counts what else the file holds, to explain the refusal of one without triangles.
    pub fn finish(self, contents: &[(u64, &str)]) -> Result<Mesh> {
        let mut mesh = self.mesh;
        if mesh.triangles.is_empty() {
            let held = contents.iter().filter(|(count, _)| *count > 0);
            let mut held = held.map(|(count, kind)| format!("{kind} ({count})"));
            return Err(match held.join(", ").as_str() {
                "" => invalid!("holds no triangles, nor any other geometry"),
                held => invalid!("holds no triangles, only {held}"),
            });
        }
        for Range { start, end } in self.polygons {
            let fan = &mut mesh.triangles[start as usize..end as usize];
            polygon::mend_fan(fan, &mesh.positions);
        }
        if !mesh.normals.is_empty() {
            mesh.normals.resize(mesh.positions.len(), Vec3::ZERO);
        }
        if !mesh.materials.is_empty() {
            mesh.materials.resize(mesh.triangles.len(), 0);
        }
        mesh.positions.shrink_to_fit();
        mesh.triangles.shrink_to_fit();
        Ok(mesh)
    }
}

/// For a file that says beforehand how much it holds.
pub fn check_size(triangles: u64, vertices: u64) -> Result<()> {
    check_triangle_count(triangles)?;
    check_vertex_count(vertices)?;
    memory::check(scene_bytes(triangles, vertices))
}

pub fn check_triangle_count(count: u64) -> Result<()> {
    check_count(count, MAX_TRIANGLES, "triangles")
}

pub fn check_vertex_count(count: u64) -> Result<()> {
    check_count(count, MAX_VERTICES, "vertices")
}

/// A file's number as the index of one of so many vertices, which count from 0.
pub fn vertex_index(index: f64, vertices: usize) -> Result<u32> {
    match index as u32 {
        vertex if f64::from(vertex) == index && (vertex as usize) < vertices => Ok(vertex),
        _ => Err(invalid!(
            "vertex {index} is out of range: there are {vertices}, from 0"
        )),
    }
}

fn check_count(count: u64, limit: u64, kind: &str) -> Result<()> {
    if count > limit {
        return Err(invalid!("{count} {kind} are over the limit of {limit}"));
    }
    Ok(())
}

/// The next three words as a vector.
pub fn vector<'a>(words: &mut impl Iterator<Item = &'a [u8]>) -> Result<DVec3> {
    let too_few = || invalid!("expected three coordinates");
    let mut next = || number(words.next().ok_or_else(too_few)?);
    Ok(DVec3::new(next()?, next()?, next()?))
}
