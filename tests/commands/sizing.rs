//! Experiments that size their work to the device.

use super::*;

/// The ray counts that a dry run lists for the `simple` loop.
#[cfg(test)]
fn ray_counts(desk: &Desk, line: &str) -> Vec<u64> {
    let plan = desk.run(&format!("run {line} --dry-run --device cpu"));
    let mut rows = plan
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()));
    let place = rows
        .next()
        .unwrap()
        .iter()
        .position(|&name| name == "ray_count")
        .unwrap();
    let mut counts = Vec::from_iter(
        rows.filter(|row| row.contains(&"simple"))
            .map(|row| row[place].parse().unwrap()),
    );
    counts.dedup();
    counts
}

#[test]
fn without_a_gpu_rays_shrink_to_suit_the_scene_unless_they_are_given() {
    let desk = Desk::new();
    assert_eq!(ray_counts(&desk, "tour"), [32 << 10]);
    assert_eq!(ray_counts(&desk, "baseline"), [1 << 10, 4 << 10, 16 << 10]);
    assert_eq!(
        ray_counts(&desk, "baseline --triangles 5856"),
        [8 << 10, 32 << 10, 128 << 10]
    );
    assert_eq!(
        ray_counts(&desk, "baseline --triangles 16"),
        [64 << 10, 256 << 10, 1 << 20]
    );
    assert_eq!(ray_counts(&desk, "baseline --ray-count 1M"), [1 << 20]);
    assert_says(
        &desk.exits(0, "run baseline --dry-run --device cpu").err,
        "at most 16,384 rays",
    );
}

#[test]
fn an_experiment_of_your_own_can_do_the_same() {
    let desk = Desk::new();
    let with = |pairs| {
        desk.write(
            "mine.toml",
            &format!("loop = 'simple'\ntriangles = 20\npairs_without_gpu = {pairs}"),
        )
    };
    with("20480");
    assert_eq!(ray_counts(&desk, "mine.toml"), [1 << 10]);
    with("'many'");
    desk.refuses(
        "run mine.toml",
        "line 3: pairs_without_gpu: it takes one count",
    );
}
