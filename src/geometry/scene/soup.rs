//! Loose triangles of about one size, with a total area that does not depend on their number.

use super::Design;
use super::source::Generator;
use crate::base::random::{Purpose, Random};

pub const GENERATOR: Generator = Generator {
    count: |count| count,
    vertices: |triangles| 3 * triangles,
    generate,
};

/// How far a vertex coordinate may be from its triangle's centre.
pub fn reach(count: u64) -> f64 {
    (2.56 / (count as f64).sqrt()).min(1.0)
}

fn generate(count: u64) -> Design {
    Design::loose(count, |index| {
        let mut random = Random::new(Purpose::Scene, 0, index);
        let centre = random.in_cube();
        std::array::from_fn(|_| centre + random.in_cube() * reach(count))
    })
}
