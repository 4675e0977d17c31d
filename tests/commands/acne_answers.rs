//! What `audit`, `render` and `explain` say of rays that leave a surface.

use super::acne::CUBE;
use super::*;

const QUICK: &str = "--device cpu --kernel watertight";

#[test]
fn the_safe_biases_of_a_cube_pass_the_check_and_those_beyond_fail() {
    let desk = Desk::new();
    desk.write("cube.obj", CUBE);
    let answer = &desk.json(&format!("audit cube.obj {QUICK} --json"))[0];
    let window = &answer["bounce"]["windows"][0];
    let [least, most] = ["smallest_bias", "largest_bias"].map(|end| window[end].as_f64().unwrap());
    // The closed form reaches 0.1% at a bias of 0.00118, and the interval has to fit under that.
    assert!((0.0007..0.0012).contains(&most), "{most}");
    assert_eq!(answer["bounce"]["recommended_spawn"], "bound");

    let check = |status, bias: f64| {
        desk.exits(
            status,
            &format!("audit cube.obj {QUICK} --bias {bias:e} --check"),
        )
    };
    assert_says(&check(0, least).out, "for first hits, acne and leaks");
    check(0, most);
    assert_says(&check(1, least / 2.0).err, "acne may reach");
    assert_says(&check(1, most * 2.0).err, "leaks may reach");
}

#[test]
fn a_bias_holds_as_far_as_audit_says_and_only_a_given_one_fails_the_check() {
    let desk = Desk::new();
    let audit = format!("audit icosphere --triangles 80 --ray-count 32k {QUICK}");
    let own = "--spawn normal --bias 2^-14";
    let answer = &desk.json(&format!("{audit} {own} --json --check"))[0];
    // From 512 on, a ULP is as large as this bias.
    let reach = answer["bounce"]["largest_offset"].as_f64().unwrap();
    assert!((400.0..1024.0).contains(&reach), "{reach}");
    assert_eq!(answer["largest_offset"]["limited_by"], "acne");
    assert!(answer["largest_scale"]["value"].as_f64().unwrap() < 1024.0);
    desk.run(&format!("{audit} {own} --offset {reach} --check"));
    desk.exits(1, &format!("{audit} {own} --offset 2000 --check"));

    let unasked = desk.run(&format!("{audit} --offset 1e4 --check"));
    assert_says(&unasked, "about first hits only");
    desk.exits(1, &format!("{audit} --offset 1e4 --rays bounce --check"));
}

#[test]
fn far_from_the_origin_audit_finds_no_safe_bias() {
    let said = Desk::new().run(&format!(
        "audit room --triangles 60 --offset 2e5 --ray-count 16k {QUICK}"
    ));
    for part in [
        "t-min has no safe bias",
        "normal has no safe bias",
        "No kernel and spawn method were found",
    ] {
        assert_says(&said, part);
    }
}

#[cfg(test)]
fn pixels(desk: &Desk, flags: &str) -> Vec<[u8; 3]> {
    desk.run(&format!(
        "render --plain --scene room --triangles 120 --size 120x90 --device cpu {flags} --out a.png"
    ));
    let image = resvg::tiny_skia::Pixmap::load_png(desk.path("a.png")).unwrap();
    let colour = |at: u32| {
        image
            .pixel(at % 120, at / 120)
            .map(|p| [p.red(), p.green(), p.blue()])
            .unwrap()
    };
    (0..120 * 90).map(colour).collect()
}

#[test]
fn render_darkens_acne_and_lights_leaks_where_errors_marks_them() {
    const ACNE: [u8; 3] = [0xd8, 0x1b, 0x60];
    const LEAK: [u8; 3] = [0x1e, 0x88, 0xe5];
    let desk = Desk::new();
    let clean = pixels(&desk, "");
    for (flags, mark, change, words) in [
        (
            "--spawn none",
            ACNE,
            std::cmp::Ordering::Less,
            "This is acne",
        ),
        (
            "--bias 0.05",
            LEAK,
            std::cmp::Ordering::Greater,
            "This is a leak",
        ),
    ] {
        let shaded = pixels(&desk, flags);
        let marks = pixels(&desk, &format!("{flags} --view errors"));
        let changed =
            Vec::from_iter((0..clean.len()).filter(|&at| shaded[at].cmp(&clean[at]) == change));
        assert!(changed.len() > 100, "{flags}");
        assert!(changed.iter().all(|&at| marks[at] == mark), "{flags}");
        let [x, y] = [changed[50] % 120, changed[50] / 120];
        let explain = "explain --scene room --triangles 120 --size 120x90 --device cpu";
        assert_says(
            &desk.run(&format!("{explain} {flags} --pixel {x},{y}")),
            words,
        );
    }
    assert!(!pixels(&desk, "--view errors").contains(&ACNE));
    let sheet = desk.run("render --scene ground --spawn ulps,normal,bound --bias 1e-5,0.01 --size 60x40 --view errors --device cpu --out b.png");
    assert_eq!(
        sheet
            .lines()
            .filter(|line| line.starts_with("spawn "))
            .count(),
        4
    );
}

#[test]
fn explain_tells_how_deep_the_origin_lay_and_what_lifted_it() {
    let desk = Desk::new();
    desk.bounces("--spawn normal --bias 1e-4 --offset 1e4 --triangles 80 --ray-count 100");
    let worst = &desk.table("out/worst_rays.csv")[0];
    assert_eq!(worst["self_hit"], "1");
    let story = desk.run("explain --from out");
    for part in [
        "under the surface; the largest coordinate involved has a ULP of 9.77e-4",
        "1e-4, which rounding swallowed whole",
        "This is acne",
    ] {
        assert_says(&story, part);
    }
    let mended = desk.run("explain --from out --spawn bound");
    for part in [
        "bound, which lifts the origin by",
        "above the surface",
        "neither acne nor a leak",
    ] {
        assert_says(&mended, part);
    }
}

#[test]
fn explain_names_the_cancellation_of_a_sphere_or_a_plane() {
    let desk = Desk::new();
    for (scene, flags, ray, cause) in [
        (
            "ground",
            "",
            "0,1e-5,0,-0.6,0.8,0,0",
            "c = |centre − origin|² − radius²",
        ),
        (
            "lesson",
            "",
            "0.6,9000,1.125,0,-1,0,0",
            "discriminant b² − a c",
        ),
        ("ground", "--scale 1e18", "5,9,5,0,-1,0,0", "overflowed f32"),
        (
            "lesson",
            "",
            "9,1,9,0,-3,0,0.33333334",
            "(point − origin) · n over n · d",
        ),
    ] {
        desk.write("ray.csv", &format!("ox,oy,oz,dx,dy,dz,t_min\n{ray}\n"));
        let story = desk.run(&format!(
            "explain --scene {scene} {flags} --rays ray.csv --ray 0 --device cpu"
        ));
        assert_says(&story, cause);
        assert!(
            !story.contains("triangle") && !story.contains("det"),
            "{story}"
        );
    }
}

#[test]
fn no_bias_is_safe_for_a_kernel_that_cannot_see_the_mesh() {
    let desk = Desk::new();
    let sweep = "sweep --rays bounce --bias 1e-5,1e-4 --triangles 320 --ray-count 8k --device cpu --no-timing";
    let blind = desk.run(&format!("{sweep} --scale 1e-3 --out blind"));
    assert_says(
        &blind,
        "epsilon rejects the very triangle that 100% of the rays leave",
    );
    assert!(
        !blind.contains("are safe") && !blind.contains("is safe"),
        "{blind}"
    );
    let seeing = desk.run(&format!(
        "{sweep} --scale 1e-3 --epsilon 1e-13 --out seeing"
    ));
    assert_says(&seeing, "Biases from 1e-5 to 1e-4 are safe");
}

#[test]
fn a_sweep_of_biases_names_its_window_and_charts_it() {
    let desk = Desk::new();
    desk.write("cube.obj", CUBE);
    let sweep = "sweep --scene cube.obj --rays bounce --ray-count 16k --device cpu --no-timing --bias 1e-9,2e-5,1e-4,0.1";
    assert_says(
        &desk.run(&format!("{sweep} --out near")),
        "Biases from 2e-5 to 1e-4 are safe",
    );
    assert_says(&desk.read("near/charts/acne-by-bias.svg"), "2×10⁻⁵ to 10⁻⁴");
    let drawn = desk.table("near/charts/acne-by-bias.csv");
    assert!(
        number(&drawn[3], "leak_rate_low") > 0.07 && number(&drawn[0], "self_hit_rate_low") > 0.05
    );

    let moved = desk.run(&format!("{sweep} --offset 0,1e6 --out far"));
    assert_says(
        &moved,
        "None of these biases is safe at offset 1e6 or beyond.",
    );
    assert_eq!(
        desk.table("far/charts/acne-by-offset-and-bias.csv").len(),
        8
    );
}
