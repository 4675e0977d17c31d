//! Closed boxes whose sides line up with the axes, so that each triangle's bounding box is flat.
//!
//! Every coordinate is a small multiple of a power of two, so a sound test is exact on the edges.

use glam::DVec3;

use super::Design;
use super::source::Generator;
use crate::base::limits::MAX_TRIANGLES;
use crate::base::random::{Purpose, Random};

/// Each of the six sides has four squares, so that some edges lie in the middle of a side.
const TRIANGLES_PER_BOX: u64 = 6 * 4 * 2;

pub const GENERATOR: Generator = Generator {
    count: |asked| boxes(asked) * TRIANGLES_PER_BOX,
    vertices: |triangles| 3 * triangles,
    generate,
};

fn boxes(triangles: u64) -> u64 {
    let most = MAX_TRIANGLES / TRIANGLES_PER_BOX;
    ((triangles + TRIANGLES_PER_BOX / 2) / TRIANGLES_PER_BOX).clamp(1, most)
}

fn generate(triangles: u64) -> Design {
    let boxes = boxes(triangles);
    let across = (1..)
        .find(|across: &u64| across.pow(3) >= boxes)
        .unwrap_or(1);
    let pitch = 2.0 / across.next_power_of_two() as f64;
    Design::loose(boxes * TRIANGLES_PER_BOX, |index| {
        // Each box stays within its own cell of a grid, so no two of them touch.
        let number = index / TRIANGLES_PER_BOX;
        let cell = [1, across, across * across].map(|stride| (number / stride % across) as f64);
        let mut random = Random::new(Purpose::Scene, 3, number);
        let mut draw = |choices: &[f64]| DVec3::from([0; 3].map(|_| *random.pick(choices)));
        let centre = DVec3::from(cell) - (across - 1) as f64 / 2.0 + draw(&[-0.125, 0.0, 0.125]);
        let half_size = draw(&[0.125, 0.25, 0.25]);
        on_cube(index % TRIANGLES_PER_BOX).map(|corner| (centre + corner * half_size) * pitch)
    })
}

/// A triangle of the cube [−1, 1]³, facing outward. Its first corner has the right angle.
fn on_cube(triangle: u64) -> [DVec3; 3] {
    let bit = |place: u64| (triangle >> place & 1) as f64;
    let axis = |turns: u64| DVec3::AXES[((triangle / 16 + turns) % 3) as usize];
    let outward = 1.0 - 2.0 * bit(3);
    let [right, up] = [axis(1) * outward, axis(2)];
    let corner = axis(0) * outward + right * (bit(0) - bit(1)) + up * (bit(0) - bit(2));
    let towards_square = 1.0 - 2.0 * bit(0);
    [
        corner,
        corner + right * towards_square,
        corner + up * towards_square,
    ]
}
