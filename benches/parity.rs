//! Counts crossings with the `exact` kernel from inside closed meshes, and fails on any even count.
//!
//! `cargo bench --bench parity -- MESH...` goes on until it has traced 10⁹ rays, so it needs a GPU. The truth
//! only chooses the origins that are inside, by a ray of its own that has no ties.

use glam::Vec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use raygauge::{
    Cull, Device, Error, Hit, Loop, Query, Ray, Result, Scene, Settings, Tracer, Truth,
};
use rayon::prelude::*;

const ALL_RAYS: usize = 1_000_000_000;
const BATCH: usize = 4 << 20;
const ASKEW: [f32; 3] = [0.267_13, 0.534_91, 0.801_57];

/// Turns a ray from inside, and any triangle, into a harder ray. That may then start outside.
type Hardening = fn(Ray, [Vec3; 3], &mut Pcg64Mcg) -> (Vec3, Vec3);

const KINDS: [(&str, &str, Option<Hardening>); 5] = [
    ("at edges", "edges", None),
    ("at vertices", "vertices", None),
    ("along axes", "inside", Some(along_axis)),
    ("through lattice points", "inside", Some(on_lattice)),
    ("in the planes of faces", "inside", Some(in_plane)),
];

/// Exactly through a vertex.
fn along_axis(ray: Ray, [mut origin, ..]: [Vec3; 3], random: &mut Pcg64Mcg) -> (Vec3, Vec3) {
    let axis = random.random_range(0..3);
    let direction = Vec3::AXES[axis] * (origin[axis] - ray.origin()[axis]).signum();
    origin[axis] = ray.origin()[axis];
    (origin, direction)
}

fn on_lattice(ray: Ray, [vertex, ..]: [Vec3; 3], random: &mut Pcg64Mcg) -> (Vec3, Vec3) {
    let cells = (1 << random.random_range(3..11)) as f32;
    let [from, to] =
        [ray.origin().into(), vertex].map(|point: Vec3| (point * cells).round() / cells);
    (from, to - from)
}

/// Exactly so wherever f32 holds these sums, and else within rounding.
fn in_plane(_: Ray, [a, b, c]: [Vec3; 3], random: &mut Pcg64Mcg) -> (Vec3, Vec3) {
    let mut point = |reach: i32| {
        let [u, v] = [0; 2].map(|_| random.random_range(-64 * reach..=64 * reach) as f32 / 64.0);
        a + (b - a) * u + (c - a) * v
    };
    let origin = point(16);
    (origin, point(1) - origin)
}

fn from_inside(scene: &Scene, truth: &Truth, kind: usize, seed: u64) -> Result<Vec<Ray>> {
    let (_, set, harden) = KINDS[kind];
    let rays = raygauge::rays(scene, set, BATCH, seed)?;
    let Some(harden) = harden else {
        return Ok(rays);
    };
    let triangles = Vec::from_iter(
        scene
            .triangles()
            .map(|(_, corners)| corners.map(Vec3::from)),
    );
    let harder = |(index, ray): (usize, Ray)| {
        let random = &mut Pcg64Mcg::seed_from_u64(seed << 32 | index as u64);
        let mut corners = triangles[random.random_range(0..triangles.len())];
        corners.rotate_left(random.random_range(0..3));
        let (origin, direction) = harden(ray, corners, random);
        (direction != Vec3::ZERO).then(|| Ray::new(origin.into(), direction.into()))
    };
    let rays: Vec<Ray> = rays
        .into_par_iter()
        .enumerate()
        .filter_map(harder)
        .collect();
    let probes: Vec<Ray> = rays
        .par_iter()
        .map(|ray| Ray::new(ray.origin(), ASKEW))
        .collect();
    let sides = truth
        .crossings(&probes, Cull::None)?
        .into_par_iter()
        .zip(truth.hits(&probes, Cull::None)?);
    let is_inside = |(ray, (count, first)): (Ray, (u32, Hit))| {
        (count % 2 == 1 && first.t() > Some(0.0)).then_some(ray)
    };
    Ok(rays
        .into_par_iter()
        .zip(sides)
        .filter_map(is_inside)
        .collect())
}

fn main() -> Result<()> {
    let names = Vec::from_iter(
        std::env::args()
            .skip(1)
            .filter(|word| !word.starts_with("--")),
    );
    let scenes = names
        .iter()
        .map(|name| Scene::load(name, 1280))
        .collect::<Result<Vec<_>>>()?;
    let mut device = Device::open(&std::env::var("RAYGAUGE_DEVICE").unwrap_or("auto".into()))?;
    let mut settings = Settings::default();
    settings.kernel = "exact".parse()?;
    settings.query = Query::Crossings;

    let mut traced = [0; KINDS.len()];
    let rounds = scenes.iter().zip(&names).cycle().zip(0..);
    for ((scene, name), round) in rounds {
        if traced.iter().sum::<usize>() >= ALL_RAYS {
            for ((kind, ..), rays) in KINDS.iter().zip(traced) {
                println!(
                    "{rays} rays {kind} on {}: every count is odd.",
                    device.name()
                );
            }
            return Ok(());
        }
        let truth = Truth::new(scene);
        device.prepare(scene)?;
        settings.schedule = [Loop::Tuned, Loop::Screened, Loop::Matrix][round / scenes.len() % 3];
        for (kind, total) in traced.iter_mut().enumerate() {
            let rays = from_inside(scene, &truth, kind, round as u64)?;
            let mut counts = vec![Hit::MISS; rays.len()];
            device.trace(&rays, &settings, &mut counts)?;
            if let Some(at) = counts
                .par_iter()
                .position_first(|hit| hit.count().is_none_or(|count| count % 2 == 0))
            {
                return Err(Error::Failed(format!(
                    "in {name}, {:?} counts {:?}",
                    rays[at],
                    counts[at].count()
                )));
            }
            *total += rays.len();
        }
    }
    Err(Error::Input(
        "name some closed meshes, such as boxes and icosphere".into(),
    ))
}
