//! Where an audit aims its rays. Rays that weigh surfaces by area hardly see a small object.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use crate::base::random::{Purpose, Random};
use crate::geometry::mesh::Mesh;
use crate::geometry::scene::Design;
use crate::rays::{RaySet, RaySource};
use crate::workload::spec::Workload;

/// An object is among the finest if its triangles' mean area is within this factor of the least.
const AS_FINE: f64 = 4.0;
/// Each size of object gets this many places among the targets.
const TARGETS_OF_A_SIZE: usize = 8192;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AimedAt {
    /// The user's own rays, and `bounce` rays by area.
    Scene,
    EachTriangle,
    FinestObjects,
    EachObject,
}

impl AimedAt {
    /// It follows a rate.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Scene => "",
            Self::EachTriangle => " with each triangle counted alike",
            Self::EachObject => " with objects of each size counted alike",
            Self::FinestObjects => " on the objects with the smallest triangles",
        }
    }
}

#[derive(Clone)]
pub struct AimedSample {
    pub aimed_at: AimedAt,
    targets: Option<Arc<[u32]>>,
}

impl AimedSample {
    pub const SCENE: Self = Self {
        aimed_at: AimedAt::Scene,
        targets: None,
    };

    /// The scene comes first. The others leave out so many of the smallest triangles as are `given_up`.
    pub fn all(design: &Design, given_up: u64) -> Vec<Self> {
        let mesh = &design.mesh;
        let area = |&triangle: &u32| {
            let [a, b, c] = mesh.corners(triangle as usize);
            (b - a).cross(c - a).length()
        };
        let numbers = 0..mesh.triangles.len() as u32;
        let mut kept = Vec::from_iter(numbers.filter(|&number| !design.flat()[number as usize]));
        // Areas are not negative, so their bits have their order.
        kept.par_sort_by_cached_key(|triangle| area(triangle).to_bits());
        kept.drain(..given_up.min(kept.len() as u64) as usize);

        let objects = objects(mesh);
        let object = |&triangle: &u32| objects[triangle as usize];
        kept.par_sort_unstable_by_key(|triangle| (object(triangle), *triangle));
        let parts = || kept.chunk_by(|one, other| object(one) == object(other));
        let mean_area = |part: &[u32]| part.iter().map(area).sum::<f64>() / part.len() as f64;
        let least = parts().map(mean_area).fold(f64::INFINITY, f64::min);
        let finest = parts().filter(|part| mean_area(part) <= AS_FINE * least);
        let finest = Vec::from_iter(finest.flatten().copied());

        // Objects are of one size if their areas lie between the same two powers of four.
        let mut sizes: BTreeMap<i32, Vec<&[u32]>> = BTreeMap::new();
        for part in parts() {
            let size = libm::ilogb(part.iter().map(area).sum()).div_euclid(2);
            sizes.entry(size).or_default().push(part);
        }
        let mut random = Random::new(Purpose::Rays, 0, 0);
        let mut alike = Vec::new();
        for parts in sizes.values().filter(|_| parts().nth(1).is_some()) {
            alike.extend((0..TARGETS_OF_A_SIZE).map(|_| {
                let part = random.pick(parts);
                random.pick(part)
            }));
        }

        let has_coarser = finest.len() < kept.len();
        let aimed = |aimed_at, targets: Vec<u32>| Self {
            aimed_at,
            targets: Some(targets.into()),
        };
        let mut samples = vec![Self::SCENE];
        samples.extend((!kept.is_empty()).then(|| aimed(AimedAt::EachTriangle, kept)));
        samples.extend(has_coarser.then(|| aimed(AimedAt::FinestObjects, finest)));
        samples.extend((!alike.is_empty()).then(|| aimed(AimedAt::EachObject, alike)));
        samples
    }

    /// The workload with its rays aimed here. All aimed rays count, so half as many will do.
    pub fn aim(&self, mut workload: Workload) -> Workload {
        let rays = &mut workload.rays;
        if self.targets.is_some() {
            rays.targets = self.targets.clone();
            rays.count = rays.count.div_ceil(2);
            if !rays.source.is_bounce() {
                rays.source = RaySource::Generated(RaySet::Faces);
            }
        }
        workload
    }
}

/// For each triangle, the first of those that it is joined to through shared edges.
fn objects(mesh: &Mesh) -> Vec<u32> {
    fn first(links: &mut [u32], mut triangle: u32) -> u32 {
        while links[triangle as usize] != triangle {
            links[triangle as usize] = links[links[triangle as usize] as usize];
            triangle = links[triangle as usize];
        }
        triangle
    }
    let triangles = 0..mesh.triangles.len() as u32;
    let mut links = Vec::from_iter(triangles.clone());
    // Adding zero turns -0 into +0.
    let place = |corner: usize| {
        let position = mesh.positions[mesh.triangles.as_flattened()[corner] as usize];
        (position + 0.0).to_array().map(f64::to_bits)
    };
    // The edge from a corner to its triangle's next, whichever way it runs.
    let edge = |corner: usize| {
        let [from, to] = [corner, corner - corner % 3 + (corner + 1) % 3].map(place);
        [from.min(to), from.max(to)]
    };
    let mut corners = Vec::from_iter(0..3 * links.len());
    corners.par_sort_unstable_by_key(|&corner| edge(corner));
    for pair in corners.windows(2) {
        if edge(pair[0]) == edge(pair[1]) {
            let [one, other] = [pair[0], pair[1]].map(|at| first(&mut links, (at / 3) as u32));
            links[one.max(other) as usize] = one.min(other);
        }
    }
    Vec::from_iter(triangles.map(|triangle| first(&mut links, triangle)))
}
