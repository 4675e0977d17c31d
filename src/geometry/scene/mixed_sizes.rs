//! A soup whose triangle areas are spread evenly over eight decades.

use super::source::Generator;
use super::{Design, soup};
use crate::base::random::{Purpose, Random};

pub const GENERATOR: Generator = Generator {
    count: |count| count,
    vertices: |triangles| 3 * triangles,
    generate,
};

fn generate(count: u64) -> Design {
    // The largest are four times a soup's, which keeps the total area near a soup's.
    let largest = (4.0 * soup::reach(count)).min(1.0);
    Design::loose(count, |index| {
        let mut random = Random::new(Purpose::Scene, 1, index);
        let centre = random.in_cube();
        let reach = largest * random.decades(-4.0, 0.0);
        std::array::from_fn(|_| centre + random.in_cube() * reach)
    })
}
