//! Scenes of random triangles that share no vertices.

use super::Design;
use super::source::Generator;
use crate::base::random::{Purpose, Random};

/// Each of these makes just as many triangles as are asked for.
pub fn generator(generate: fn(u64) -> Design) -> Generator {
    Generator {
        count: |count| count,
        vertices: |triangles| 3 * triangles,
        generate,
    }
}

/// How far a vertex coordinate may be from its triangle's centre.
fn reach(count: u64) -> f64 {
    (2.56 / (count as f64).sqrt()).min(1.0)
}

/// Loose triangles of about one size, with a total area that does not depend on their number.
pub fn soup(count: u64) -> Design {
    Design::loose(count, |index| {
        let mut random = Random::new(Purpose::Scene, 0, index);
        let centre = random.in_cube();
        std::array::from_fn(|_| centre + random.in_cube() * reach(count))
    })
}

/// A soup whose triangle areas are spread evenly over eight decades.
pub fn mixed_sizes(count: u64) -> Design {
    // The largest are four times a soup's, which keeps the total area near a soup's.
    let largest = (4.0 * reach(count)).min(1.0);
    Design::loose(count, |index| {
        let mut random = Random::new(Purpose::Scene, 1, index);
        let centre = random.in_cube();
        let reach = largest * random.decades(-4.0, 0.0);
        std::array::from_fn(|_| centre + random.in_cube() * reach)
    })
}

/// Loose triangles that are 10 to 100,000 times as long as they are wide.
pub fn slivers(count: u64) -> Design {
    // Long enough that random rays still hit a fair number of them.
    let half_length = (8.0 * reach(count)).min(1.0);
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
