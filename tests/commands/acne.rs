//! Rays that leave a surface, on cases whose answers are known.

use super::*;

/// The unit cube from 0 to 1, facing inward.
pub const CUBE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nv 0 0 1\nv 1 0 1\nv 0 1 1\nv 1 1 1
f 3 7 5 1\nf 6 8 4 2\nf 2 4 3 1\nf 7 8 6 5\nf 4 8 7 3\nf 5 6 2 1\n";

#[cfg(test)]
impl Desk {
    /// The rows of a sweep of `bounce` rays. It is on `cpu` unless the flags name a device.
    pub fn bounces(&self, flags: &str) -> Vec<Record> {
        let device = if flags.contains("--device") {
            ""
        } else {
            "--device cpu"
        };
        self.run(&format!(
            "sweep --rays bounce {flags} {device} --no-timing --size 300x200 --overwrite --out out"
        ));
        self.table("out/results.csv")
    }
}

#[cfg(test)]
fn counts(rows: &[Record]) -> Vec<[f64; 2]> {
    Vec::from_iter(
        rows.iter()
            .map(|row| [number(row, "self_hits"), number(row, "leaks")]),
    )
}

#[test]
fn on_a_convex_mesh_half_the_rays_hit_it_again_and_every_such_hit_is_acne() {
    let desk = Desk::new();
    let kernels = "lesson,relative,watertight,plucker,baldwin-weber,lesson-f64,exact";
    let flags = "--spawn none --triangles 320 --ray-count 8k";
    let mut rows = desk.bounces(&format!("{flags} --offset 0,100 --kernel {kernels}"));
    // Here many rays come up through a neighbour, and a few start exactly on its edge.
    rows.extend(desk.bounces(&format!("{flags} --offset 1e5")));
    assert_eq!(rows.len(), 15);
    for row in rows {
        // That kernel also rounds many a t to exactly 0, which counts as a hit.
        let most = if row["kernel"] == "baldwin-weber" {
            0.8
        } else {
            0.55
        };
        assert!(
            (0.45..most).contains(&number(&row, "self_hit_rate")),
            "{row:?}"
        );
        let found =
            number(&row, "true_hits") - number(&row, "escaped") + number(&row, "false_acceptances");
        // A false hit that is a fault can be anywhere.
        let elsewhere = found - number(&row, "self_hits");
        assert!(
            (0.0..=number(&row, "faults")).contains(&elsewhere),
            "{row:?}"
        );
        assert_eq!(row["leaks"], "0");
    }
}

/// A coordinate is off by up to half a ULP, so a point is at most √3 / 2 ULPs under a surface. A step of
/// under half a ULP is rounded away.
#[test]
fn a_fixed_bias_fails_where_the_ulp_reaches_it() {
    // The ULP is a quarter of the bias at 3,000, and four times the bias at 48,000.
    let flags = "--spawn normal --bias 2^-10 --offset 0,3000,48000 --triangles 80 --ray-count 8k";
    let rows = Desk::new().bounces(flags);
    assert_eq!(counts(&rows[..2]), [[0.0; 2]; 2]);
    assert!(number(&rows[2], "self_hit_rate") > 0.45);
}

#[test]
fn an_empty_cube_leaks_as_its_closed_form_says() {
    let desk = Desk::new();
    desk.write("cube.obj", CUBE);
    for row in desk.bounces("--scene cube.obj --bias 0.001,0.01,0.1,0.5 --ray-count 200k") {
        let bias = number(&row, "bias");
        let expected = (8.0 * bias - 1.5 * bias * bias) / (3.0 * std::f64::consts::PI);
        let interval = number(&row, "leak_rate_low")..number(&row, "leak_rate_high");
        assert!(interval.contains(&expected), "{expected} in {row:?}");
        // Exactly the rays that leak leave the cube.
        assert_eq!(
            number(&row, "leaks"),
            number(&row, "ray_count") - number(&row, "true_hits")
        );
    }
    // No surface lies along a wall's normal until the opposite wall.
    let lifted =
        counts(&desk.bounces("--scene cube.obj --spawn normal --bias 0.1,1.5 --ray-count 4k"));
    assert_eq!(lifted[0], [0.0; 2]);
    assert_eq!(lifted[1], [0.0, 4096.0]);
}

#[test]
fn a_tilted_face_that_lies_on_another_is_no_leak() {
    let desk = Desk::new();
    // The second triangle is within the first, in the plane x + 2 y + 3 z = 1, and faces it.
    let touching = "v 1 0 0\nv 0 0.5 0\nv -2 0 1\nv 0.3 0.2 0.1\nv -1.3 0.1 0.7\nv 0.5 0.1 0.1\nf 1 2 3\nf 6 5 4\n";
    desk.write("touching.obj", touching);
    let rows =
        desk.bounces("--scene touching.obj --spawn t-min,bound --offset 0.01..10:7 --ray-count 2k");
    assert!(
        rows.iter().all(|row| row["leaks"] == "0"),
        "{:?}",
        counts(&rows)
    );
}

#[test]
fn a_kernel_that_loses_the_surface_is_not_called_safe() {
    let sweep = "sweep --rays bounce --spawn none --scale 1e-3,1 --ray-count 8k --device cpu --no-timing --out out";
    let findings = Desk::new().run(sweep);
    assert_says(&findings, "is not surely safe in any row");
    assert_says(
        &findings,
        "but epsilon rejects the very triangle that 100% of the rays leave",
    );
}

#[test]
fn scaling_scene_and_bias_by_a_power_of_two_changes_no_count() {
    let desk = Desk::new();
    let at = |power: i32| {
        let [small, large, offset] = [power - 23, power - 5, power + 3];
        counts(&desk.bounces(&format!(
            "--scene room,ground --triangles 120 --ray-count 4k --epsilon 0 --spawn t-min,normal \
             --scale 2^{power} --bias 2^{small},2^{large} --offset 0,2^{offset}"
        )))
    };
    let unscaled = at(0);
    assert!((0..2).all(|flaw| unscaled.iter().filter(|row| row[flaw] > 0.0).count() >= 8));
    assert_eq!(at(-20), unscaled);
    assert_eq!(at(17), unscaled);
}

#[test]
fn bound_has_no_acne_at_any_scale_or_distance() {
    let desk = Desk::new();
    let mut scenes = "room,lesson,ground,slivers,boxes".to_owned();
    for name in ["spot.obj", "fandisk.obj"] {
        if let Some(mesh) = real_mesh(name) {
            desk.bring(&mesh, name);
            scenes += &format!(",{name}");
        }
    }
    for scale in [1e-6, 1.0, 1e6] {
        let flags = format!(
            "--scene {scenes} --triangles 200 --spawn bound --kernel watertight --ray-count 4k \
             --scale {scale:e} --offset 0,{:e},{:e}",
            -30.0 * scale,
            8e4 * scale
        );
        for row in desk.bounces(&flags) {
            assert_eq!(row["self_hits"], "0", "{row:?}");
        }
    }
}

#[test]
fn a_huge_sphere_needs_far_more_bias_than_a_plane() {
    let rows = Desk::new()
        .bounces("--scene lesson,ground --spawn normal --bias 2e-5 --triangles 20 --ray-count 8k");
    let [plane, sphere] = [0, 1].map(|row| number(&rows[row], "self_hit_rate"));
    assert!(plane < 0.01 && sphere > 0.2, "{plane}, {sphere}");
}

#[test]
fn rays_and_counts_are_the_same_on_every_device_and_for_both_queries() {
    let desk = Desk::new();
    let flags = "--scene room --triangles 120 --ray-count 2k --bias 1e-7 --kernel plucker";
    let rays = |command: &str| {
        let rows = desk.run(&format!("{command} --rays bounce {flags}"));
        Vec::from_iter(
            rows.lines()
                .map(|line| Vec::from_iter(line.split(',').take(9)).join(",")),
        )
    };
    assert_eq!(rays("trace --device VULKAN"), rays("trace --device cpu"));
    assert_eq!(rays("rays"), rays("trace --device cpu"));

    let rows = desk.bounces(
        "--scene room --triangles 120 --ray-count 2k --bias 1e-7,0.02 --query closest,shadow \
         --device cpu --device VULKAN --arithmetic strict",
    );
    let counts = counts(&rows);
    assert!(counts[0][0] > 200.0 && counts[4][1] > 20.0);
    assert_eq!(counts, [[counts[0]; 4], [counts[4]; 4]].concat());
}

#[test]
fn each_kernel_starts_its_rays_from_its_own_t_and_a_users_from_the_courses() {
    let desk = Desk::new();
    desk.plant(&[]);
    let rays = |kernel: &str| {
        desk.run(&format!(
            "rays --rays bounce --ray-count 100 --kernel {kernel}"
        ))
    };
    assert_ne!(rays("lesson"), rays("watertight"));
    desk.refuses("rays --rays bounce --kernel my.glsl", "a built-in kernel");
    let rows = desk.bounces(
        "--spawn none --triangles 80 --ray-count 1k --kernel lesson,my.glsl --device VULKAN",
    );
    assert!(counts(&rows).iter().all(|row| row[0] > 400.0));
}

#[test]
fn judge_counts_acne_in_a_hits_file_and_ray_rows_read_back() {
    let desk = Desk::new();
    let flags = "--rays bounce --spawn none --scene room --triangles 120 --ray-count 1k";
    let said = desk.run(&format!("trace {flags} --device cpu --out rays.csv"));
    let rows = desk.table("rays.csv");
    let with_acne = Vec::from_iter(rows.iter().filter(|row| row["self_hit"] == "1"));
    assert!(
        with_acne.len() > 400
            && with_acne
                .iter()
                .all(|row| row["primitive"] == row["start_primitive"])
    );
    assert_says(&said, "Leaving the surface gives acne on");
    let judged = desk.json(&format!("judge {flags} --hits rays.csv --json"));
    assert_eq!(judged["self_hits"], with_acne.len());
    desk.refuses(
        &format!("judge {flags} --hits rays.csv --kernel watertight"),
        "give the --kernel",
    );

    let replayed = desk.exits(
        0,
        "judge --scene room --triangles 120 --rays rays.csv --hits rays.csv --json",
    );
    assert_eq!(replayed.err, "");
    assert_says(&replayed.out, "\"self_hits\": null");
}

#[test]
fn judge_accepts_origins_that_were_printed_as_whole_numbers() {
    let desk = Desk::new();
    let flags = "--rays bounce --spawn none --offset 1e6 --ray-count 100";
    desk.run(&format!("trace {flags} --device cpu --out rays.csv"));
    let mut hits = "ray,primitive,t,ox,oy,oz\n".to_owned();
    for row in desk.table("rays.csv") {
        let [x, y, z] = ["ox", "oy", "oz"].map(|name| row[name].parse::<f64>().unwrap().round());
        let [ray, primitive, t] = ["ray", "primitive", "t"].map(|name| &row[name]);
        hits += &format!("{ray},{primitive},{t},{x},{y},{z}\n");
    }
    desk.write("hits.csv", &hits);
    let judged = desk.json(&format!("judge {flags} --hits hits.csv --json"));
    assert!(judged["self_hits"].as_u64() > Some(10));
}

#[test]
fn a_bad_bias_is_refused_and_the_two_axes_add_no_rows_for_other_rays() {
    let desk = Desk::new();
    for (bias, cause) in [
        ("-1e-3", "is negative"),
        ("nan", "not a finite"),
        ("inf", "not a finite"),
        ("1e39", "beyond f32"),
        ("1e-50", "rounds to zero"),
    ] {
        desk.refuses(&format!("sweep --rays bounce --bias {bias}"), cause);
    }
    desk.refuses("sweep --spawn tmin", "t-min");
    let rows = desk.bounces("--rays random --spawn t-min,bound --bias 0,1 --ray-count 10");
    let cells = rows
        .iter()
        .map(|row| ["rays", "spawn", "bias"].map(|column| row[column].as_str()));
    let expected = [
        ["bounce", "t-min", "0.0"],
        ["bounce", "t-min", "1.0"],
        ["bounce", "bound", ""],
        ["random", "", ""],
    ];
    assert_eq!(Vec::from_iter(cells), expected);
    assert_eq!(rows[3]["self_hits"], "");
    desk.refuses(
        "rays --bias 1 --ray-count 1",
        "--bias would be ignored, because only --rays bounce",
    );
    assert_says(
        &desk.bounces("--scale 1e20 --ray-count 10")[0]["reason"],
        "need a first hit",
    );
}

#[test]
fn compare_takes_more_acne_for_a_regression_and_less_for_none() {
    let desk = Desk::new();
    for spawn in ["none", "bound"] {
        desk.run(&format!("sweep --rays bounce --spawn {spawn} --triangles 20 --ray-count 500 --device cpu --no-timing --out {spawn}"));
    }
    desk.run("compare none bound --across spawn --errors-only --check");
    let worse = desk.exits(1, "compare bound none --across spawn --errors-only --check");
    assert_says(&worse.err, "self-hits 0 → ");
}
