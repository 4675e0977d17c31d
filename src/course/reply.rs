//! What a submission is asked, and what it says of one ray. `shaders/course/answer.glsl` and
//! `workbench/src/harness.js` have the same layouts.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec4};

use crate::geometry::ray::{Hit, Ray};
use crate::geometry::scene::Scene;

const MISS: f32 = 0.0;
const FOUND: f32 = 1.0;
/// A record that was filled in, and then not reported as a hit.
const UNREPORTED: f32 = 2.0;
/// A loop was cut off.
const ENDLESS: f32 = 3.0;
const NO_PRIMITIVE: f32 = -1.0;

/// Rows of four numbers: the counts of triangles, rays and vertices, then three rows for each triangle with its material
/// last, and then two for each ray.
pub fn questions(scene: &Scene, rays: &[Ray]) -> Vec<f32> {
    let counts = [scene.triangles.len(), rays.len(), scene.positions.len(), 0];
    let mut numbers = Vec::from(counts.map(|count| count as f32));
    for (place, triangle) in scene.triangles.iter().enumerate() {
        for corner in scene.corners(place) {
            numbers.extend(corner.extend(triangle.material as f32).to_array());
        }
    }
    numbers.extend(bytemuck::cast_slice::<_, f32>(rays));
    numbers
}

/// A field that the submission does not give is zero.
#[repr(C)]
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
pub struct Reply {
    state: f32,
    primitive: f32,
    pub t: f32,
    pub material: f32,
    weights: [f32; 4],
    position: [f32; 4],
    normal: [f32; 4],
}

fn widened(row: [f32; 4]) -> DVec3 {
    Vec4::from(row).truncate().into()
}

impl Reply {
    pub fn all_in(numbers: &[f32]) -> Vec<Self> {
        let each = numbers.chunks_exact(size_of::<Self>() / size_of::<f32>());
        Vec::from_iter(each.map(|one| bytemuck::pod_read_unaligned(bytemuck::cast_slice(one))))
    }

    pub fn of_hit(hit: &Hit) -> Self {
        let weights = hit.weights().map(|[u, v]| Vec3::new(1.0 - u - v, u, v));
        Self {
            state: if hit.found() { FOUND } else { MISS },
            primitive: hit.primitive().map_or(NO_PRIMITIVE, |number| number as f32),
            t: hit.t,
            weights: weights.unwrap_or_default().extend(0.0).into(),
            ..Self::zeroed()
        }
    }

    pub fn found(&self) -> bool {
        self.state == FOUND
    }

    /// But for rounding.
    pub fn has_t(&self, t: f64) -> bool {
        (f64::from(self.t) / t - 1.0).abs() < 1e-4
    }

    pub fn is_endless(&self) -> bool {
        self.state == ENDLESS
    }

    /// As it would be if each record that was filled in had been reported.
    pub fn reported(mut self) -> Self {
        if self.state == UNREPORTED {
            self.state = FOUND;
        }
        self
    }

    pub fn primitive(&self) -> Option<u32> {
        (self.found() && self.primitive >= 0.0).then_some(self.primitive as u32)
    }

    /// Those of a, b and c.
    pub fn weights(&self) -> DVec3 {
        widened(self.weights)
    }

    pub fn position(&self) -> DVec3 {
        widened(self.position)
    }

    pub fn normal(&self) -> DVec3 {
        widened(self.normal)
    }
}
