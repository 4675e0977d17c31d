//! Grades a tree on the `bvh` crate in a test, as its author would. It needs only the judge, so it
//! also builds with `--no-default-features`.
//!
//!     cargo test --example grade_a_tree    passes, with the crate's known faults waived
//!     cargo run --example grade_a_tree     prints the grade of the crate's own triangle test

mod tree;

use raygauge::{Hit, Ray, Result, Scene, Settings, grade_fn};
use tree::{Tree, Triangle, line_of};

#[test]
fn the_tree_has_only_its_known_faults() -> Result<()> {
    // The test is not watertight, and the crate's boxes lose rays that run along their sides.
    // Its iterator has a stack of 32, and panics in a tree that is deeper.
    let known = [
        "box-planes",
        "edges",
        "vertices",
        "cube-edges",
        "cube-vertices",
        "deep-by-area",
    ];
    grade_fn(trace)?.waive(&known)?.assert_passed();
    Ok(())
}

fn trace(scene: &Scene, rays: &[Ray], settings: &Settings) -> Vec<Hit> {
    let tree = Tree::new(scene);
    let search = |ray| {
        tree.trace(ray, settings.query, |triangle| {
            triangle.intersect(ray, settings.cull)
        })
    };
    rays.iter().map(search).collect()
}

/// It always culls, has a fixed epsilon, and knows no interval.
fn crates_own_test(ray: &Ray, triangle: &Triangle) -> Option<Hit> {
    let [a, b, c] = triangle.corners.map(Into::into);
    let found = line_of(ray).intersects_triangle(&a, &b, &c);
    let hit = Hit::new(triangle.primitive, found.distance, found.u, found.v);
    found.distance.is_finite().then_some(hit)
}

fn main() -> Result<()> {
    println!(
        "With the test of this example: {}\n",
        grade_fn(trace)?.summary()
    );
    let grade = grade_fn(|scene, rays, settings| {
        let tree = Tree::new(scene);
        let search = |ray| {
            tree.trace(ray, settings.query, |triangle| {
                crates_own_test(ray, triangle)
            })
        };
        rays.iter().map(search).collect()
    })?;
    println!("With the crate's own test:\n{grade}");
    Ok(())
}
