//! The scenes of the battery that are hard for a tree or for its instances. Their triangles are ordinary.

use glam::{DAffine3, DQuat, DVec3};

use super::scenes::{apart, in_cell, plump};
use crate::base::Result;
use crate::base::random::{Purpose, Random};
use crate::geometry::scene::{Design, Instance, Placement, Scene};

/// Rays go only to so many triangles of a [`chain`], which come first.
pub const NEAR_TRIANGLES: u32 = 64;
/// Up to here, the products of a triangle test stay within f32.
const FARTHEST: f64 = 1e12;
/// More than fit the 8 or 9 bits in which a leaf often holds its count.
const CROWD: u64 = 600;

fn draw(
    count: u64,
    triangle: impl Fn(u64, &mut Random) -> [DVec3; 3] + Send + Sync,
) -> Result<Scene> {
    let design = Design::loose(count, |index| {
        triangle(index, &mut Random::new(Purpose::Battery, 3, index))
    });
    design.place(Placement::AS_IS)
}

/// So many triangles that stand apart, in blocks of 64.
pub fn counted(count: i64) -> Result<Scene> {
    draw(count.unsigned_abs(), |index, random| {
        let block = DVec3::X * 2.0 * (index / 64) as f64;
        in_cell(index, random.direction(), random).map(|corner| corner + block)
    })
}

/// All in one plane, so that the scene's box has no thickness to divide by.
pub fn in_one_plane() -> Result<Scene> {
    draw(61, |index, random| {
        let [x, y] = [index % 8, index / 8].map(|place| 0.4 * (place as f64 - 3.5));
        plump(DVec3::new(x, y, 0.25), 0.18, DVec3::Z, random)
    })
}

/// Small triangles near the rim of one that is 50,000 times as wide.
pub fn with_huge_triangle() -> Result<Scene> {
    draw(62, |index, random| match index {
        31 => [[-40.0, -6.0, -20.0], [2e3, -50.0, 2e4], [2e4, 70.0, 3e3]].map(DVec3::from),
        _ => in_cell(index, random.direction(), random),
    })
}

/// The mean of each triangle's vertices is exactly the same point, and so is the middle of each box.
pub fn same_centres() -> Result<Scene> {
    draw(CROWD, |_, random| {
        let signs = random.direction().signum();
        let sizes = (random.direction().abs() + 0.2).normalize();
        let [p, q, r] = ((sizes * 1024.0).round() / 1024.0 * signs).to_array();
        [[p, 0.0, -r], [-p, q, 0.0], [0.0, -q, r]].map(|corner| DVec3::from(corner) + 0.25)
    })
}

/// Each box holds most of the scene.
pub fn overlapping() -> Result<Scene> {
    draw(CROWD, |_, random| {
        plump(0.2 * random.in_cube(), 1.0, random.direction(), random)
    })
}

/// For a split at the middle, single triangles will do if each is over twice as far out as the last.
pub fn deep_by_middle(way: i64) -> Result<Scene> {
    chain(way, 2.1, |_| 1)
}

/// A split by surface area would take several of those at once, unless each cluster outweighs the nearer ones.
pub fn deep_by_area(way: i64) -> Result<Scene> {
    chain(way, 2.5, |step| (8.0 * 1.2f64.powi(step)) as usize)
}

/// Clusters along a diagonal, which runs the `way` of this sign. Each is `ratio` times as far out and as large as
/// the last, so that a builder splits off one at each level.
fn chain(way: i64, ratio: f64, count: fn(i32) -> usize) -> Result<Scene> {
    let near = (0..NEAR_TRIANGLES).map(|_| (2.0, 0.8, 0.18));
    let distances = (0..).map(|step| (6.0 * ratio.powi(step), count(step)));
    let distances = distances.take_while(|&(distance, _)| distance < FARTHEST);
    let far = distances
        .flat_map(|(distance, count)| vec![(distance, 0.02 * distance, 0.3 * distance); count]);
    let places = Vec::from_iter(near.chain(far));
    let outward = DVec3::splat(way as f64);
    draw(places.len() as u64, |index, random| {
        let (distance, spread, radius) = places[index as usize];
        let normal = (0.5 * random.direction() - outward).normalize();
        plump(
            outward * distance + spread * random.in_cube(),
            radius,
            normal,
            random,
        )
    })
}

/// Two meshes, each placed four times at the corners of a cube of this `spread`, turned, and with the `scale` given.
pub fn instanced(spread: f64, scale: fn(&mut Random) -> DVec3) -> Result<Scene> {
    let meshes = apart(Placement::AS_IS)?.instanced();
    let instance = |number: u64| {
        let mut random = Random::new(Purpose::Battery, 4, number);
        let corner = DVec3::from([1, 2, 4].map(|stride| (number / stride % 2) as f64 - 0.5));
        let turn = DQuat::from_axis_angle(random.direction(), random.between(0.5, 3.0));
        let transform = DAffine3::from_scale_rotation_translation(
            scale(&mut random),
            turn,
            corner * spread + 0.3,
        );
        Instance::rounding(&[0..29, 29..61][number as usize % 2], transform)
    };
    Scene::from_instances(
        meshes.positions(),
        meshes.faces(),
        &Vec::from_iter((0..8).map(instance)),
    )
}

pub fn unscaled(_: &mut Random) -> DVec3 {
    DVec3::ONE
}

pub fn scaled(random: &mut Random) -> DVec3 {
    DVec3::splat(random.between(1.5, 3.0).powi(*random.pick(&[1, -1])))
}

pub fn stretched(random: &mut Random) -> DVec3 {
    DVec3::from([0; 3].map(|_| random.decades(-0.4, 0.4)))
}

pub fn mirrored(random: &mut Random) -> DVec3 {
    *random.pick(&[
        DVec3::new(-1.0, 1.0, 1.0),
        DVec3::new(1.0, 1.0, -1.0),
        DVec3::NEG_ONE,
    ])
}
