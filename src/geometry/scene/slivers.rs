//! Loose triangles that are 10 to 100,000 times as long as they are wide.

use super::source::Generator;
use super::{Design, soup};
use crate::base::random::{Purpose, Random};

pub const GENERATOR: Generator = Generator {
    count: |count| count,
    vertices: |triangles| 3 * triangles,
    generate,
};

fn generate(count: u64) -> Design {
    // Long enough that random rays still hit a fair number of them.
    let half_length = (8.0 * soup::reach(count)).min(1.0);
    Design::loose(count, |index| {
        let mut random = Random::new(Purpose::Scene, 2, index);
        let centre = random.in_cube();
        let along = random.direction();
        let width = 2.0 * half_length * random.decades(-5.0, -1.0);
        let apex = along * half_length * random.between(-1.0, 1.0) + random.across(along) * width;
        let mut corners = [-along * half_length, along * half_length, apex].map(|p| centre + p);
        // A kernel's error depends on which vertex it measures from.
        corners.rotate_left((index % 3) as usize);
        corners
    })
}
