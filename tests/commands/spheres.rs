//! Spheres: their files, their tests and their grades.

use super::*;

/// The example's test, with some of its text replaced.
#[cfg(test)]
fn with_sphere_test(changes: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    let mut text =
        std::fs::read_to_string(repository().join("examples/kernels/sphere.glsl")).unwrap();
    for (right, wrong) in changes {
        assert_says(&text, right);
        text = text.replace(right, wrong);
    }
    desk.write("ball.glsl", &text);
    desk
}

const STABLE: &str = "a * (radius * radius - dot(aside, aside))";
const FAR_ROOT: &str = "if (t < tMin) t = (b + root) / a;";

#[test]
#[rustfmt::skip]
fn grade_names_the_usual_slips() {
    let c = "(dot(toCentre, toCentre) - radius * radius)";
    let [usual, with_four] = ["", "4.0 * "].map(|factor| format!("b * b - {factor}a * {c}"));
    for (changes, first) in [
        (&[(FAR_ROOT, "")][..], ("sphere-inside", "ignores-far-root")),
        (&[("if (discriminant < 0.0)", "if (discriminant < 0.0 || b < 0.0)")], ("sphere-inside", "ignores-far-root")),
        (&[("if (t < tMin) t =", "if (t < 0.0) t =")], ("sphere-t-min", "ignores-far-root")),
        (&[("dot(ray.direction, ray.direction)", "1.0"), (STABLE, &usual)], ("sphere-direction", "assumes-unit-direction")),
        (&[(STABLE, &with_four)], ("sphere-hits", "wrong-factor")),
        (&[("root) / a", "root) / (2.0 * a)")], ("sphere-hits", "wrong-factor")),
        (&[("root) / a", "root) * 2.0 / 2.0 * a")], ("sphere-direction", "wrong-factor")),
        (&[(FAR_ROOT, ""), ("t < tMin || ", "")], ("sphere-behind", "hits-behind-origin")),
        (&[(STABLE, &usual)], ("sphere-distant", "discriminant-cancels")),
        (&[("float root = ", "float root = -")], ("sphere-hits", "takes-far-root")),
        (&[("centre) / radius", "centre)")], ("sphere-normals", "normal-not-divided")),
        (&[("(hit.position - centre) / radius", "normalize(hit.position)")], ("sphere-normals", "wrong-normal")),
        (&[(" || t > tMax", "")], ("sphere-closest", "not-closest")),
        (&[("discriminant < 0.0", "discriminant < 1e-3")], ("sphere-outline", "loses-hits")),
    ] {
        let grade = with_sphere_test(changes).json("grade --kernel ball.glsl --device VULKAN --json");
        let named = not_passed(&grade);
        assert_eq!(named.first(), Some(&first), "{changes:?}");
        let cancels = changes.iter().any(|change| change.0 == STABLE);
        let is_true = |bug: &str| match bug {
            "discriminant-cancels" => cancels,
            "ignores-t-max" => first.1 == "not-closest",
            "ignores-t-min" => first.1 == "hits-behind-origin",
            bug => [first.1, "unknown", "loses-hits", "wrong-t", "false-hits"].contains(&bug),
        };
        assert!(named.iter().all(|(_, bug)| is_true(bug)), "{changes:?}: {named:?}");
    }
}

#[test]
fn each_test_that_a_file_defines_is_graded() {
    let desk = with_sphere_test(&[]);
    let count = |line: &str| {
        desk.json(&format!("grade {line} --device VULKAN --json --check"))["checks"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(count("--kernel ball.glsl"), 13);
    assert_eq!(count("--kernel ball.glsl --query crossings"), 1);
    assert_eq!(count("--sphere-test stable"), 12);
    for triangles in [
        desk.run("template"),
        std::fs::read_to_string(repository().join("examples/kernels/course.glsl")).unwrap(),
    ] {
        desk.write("both.glsl", &(triangles + &desk.read("ball.glsl")));
        assert_eq!(
            count("--kernel both.glsl --only front-faces,sphere-normals"),
            2
        );
        desk.run("sweep --scene lesson --kernel both.glsl --sphere-test both.glsl --epsilon 0 --ray-count 500 --no-timing --faults-only --device VULKAN --out out --overwrite");
    }
    desk.refuses(
        "sweep --kernel ball.glsl --device VULKAN",
        "give it to --sphere-test",
    );
    desk.refuses("sweep --sphere-test stable", "the scene has no spheres");
}

#[test]
fn a_file_of_spheres_is_read_as_people_save_it() {
    let desk = Desk::new();
    desk.write("rays.csv", "ox,oy,oz,dx,dy,dz\n0,0,-5,0,0,1\n3,0,0,1,0,0\n");
    let trace = "trace --scene balls.csv --rays rays.csv --device cpu --out rows.csv";
    for text in [
        "x,y,z,radius\n0,0,0,1\n3,0,0,0.5\n",
        "\u{feff}Radius;X;Y;Z\r\n1;0;0;0\r\n0,5;3;0;0\r\n",
        "0 0 0 1\n3 0 0 0.5\n",
        ",cx,cy,cz,r\n0,0,0,0,1\n1,3,0,0,0.5\n",
    ] {
        desk.write("balls.csv", text);
        desk.run(trace);
        let hits = Vec::from_iter(
            desk.table("rows.csv")
                .iter()
                .map(|row| ["primitive", "t"].map(|name| number(row, name))),
        );
        assert_eq!(hits, [[0.0, 4.0], [1.0, 0.5]], "{text}");
    }
    for (rows, cause) in [
        ("0,0,0,1\n3,0,0,-0.5\n", "line 3: radius `-0.5` is negative"),
        ("0,0,0,inf\n", "line 2: radius `inf` is not finite"),
        ("0,0,0,nan\n", "line 2: radius `nan` is not finite"),
        ("", "no spheres"),
    ] {
        desk.write("balls.csv", &format!("x,y,z,radius\n{rows}"));
        desk.refuses(trace, cause);
    }
}

#[test]
fn many_spheres_are_saved_read_and_traced_on_either_device() {
    let desk = Desk::new();
    desk.run("rays --scene spheres --triangles 100k --rays outline --ray-count 64 --out rays.csv --save-scene balls.csv");
    let said = desk.run("sweep --scene balls.csv --rays rays.csv --sphere-test stable --device VULKAN --no-timing --faults-only --out out");
    desk.run("sweep --scene balls.csv --rays rays.csv --sphere-test stable --device cpu --no-timing --faults-only --out cpu");
    assert_says(&said, "102,400 spheres");
    assert!(
        desk.table("out/results.csv")
            .iter()
            .all(|row| number(row, "true_hits") > 30.0 && row["epsilon"].is_empty())
    );
    desk.run("explain --from out --ray 0");
    desk.refuses(
        "trace --scene spheres --rays faces --device cpu",
        "need triangles",
    );
    desk.refuses("audit balls.csv --device cpu", "only spheres");
    desk.refuses(
        "trace --scene spheres --triangles 5M --device cpu",
        "spheres",
    );
}

#[test]
fn the_exact_kernel_brings_the_exact_sphere_test() {
    let desk = Desk::new();
    desk.bring(
        &repository().join("tests/reported/sphere_far_small.csv"),
        "rays.csv",
    );
    desk.run("sweep --scene lesson --rays rays.csv --kernel lesson,exact --device cpu --no-timing --out out");
    let rows = desk.table("out/results.csv");
    assert_eq!(
        [0, 1].map(|row| &*rows[row]["sphere_test"]),
        ["lesson", "exact"]
    );
    assert!(number(&rows[0], "faults") > 0.0);
    // From 10⁷ away, the sphere and the floor under it have the same t in f32.
    assert_eq!(
        ["agree", "neighbour"].map(|name| number(&rows[1], name)),
        [18.0, 2.0]
    );
}

#[test]
fn the_far_side_of_a_sphere_is_a_fault_unless_the_ray_starts_on_it() {
    let desk = Desk::new();
    desk.write("ball.csv", "x,y,z,radius\n0,0,0,1\n");
    desk.write(
        "rays.csv",
        "ox,oy,oz,dx,dy,dz\n0,0,-5,0,0,1\n0,0,-1.0000001,0,0,1\n",
    );
    for hits in ["ray,primitive,t\n0,0,6\n1,0,2\n", "ray,t\n0,6\n1,2\n"] {
        desk.write("far.csv", hits);
        let said = desk.run("judge --scene ball.csv --rays rays.csv --hits far.csv --out rows.csv");
        assert_says(&said, "1 fault in 2 rays");
        let rows = desk.table("rows.csv");
        assert_says(&rows[0]["clues"], "far_side");
        assert_eq!(rows[1]["severity"], "rounding");
    }
}

#[test]
fn a_users_test_counts_two_equal_roots_twice() {
    let desk = with_sphere_test(&[]);
    desk.write("ball.csv", "x,y,z,radius\n0,0,0,1\n");
    desk.run("sweep --scene ball.csv --rays outline,lattice,distant,inside --query crossings --sphere-test ball.glsl --ray-count 4k --no-timing --faults-only --device VULKAN --out out");
    assert!(
        desk.table("out/results.csv")
            .iter()
            .all(|row| row["wrong_parity"] == "0")
    );
}

#[test]
fn faults_on_spheres_are_not_blamed_on_the_kernel() {
    let said = Desk::new().run("sweep --scene lesson --rays distant --kernel watertight --device cpu --ray-count 500 --no-timing --out out");
    assert_says(&said, "with the course's sphere test has faults");
    assert_says(&said, "Most of the faults are on spheres");
}

#[test]
fn judge_calls_a_hit_on_the_rays_own_surface_acne() {
    let desk = Desk::new();
    for scene in ["ground", "icosphere"] {
        for (rays, has_acne) in [
            ("bounce --spawn none", true),
            ("random", false),
            ("inside", false),
        ] {
            desk.run(&format!(
                "rays --scene {scene} --rays {rays} --ray-count 500 --out own.csv"
            ));
            desk.run(&format!(
                "trace --scene {scene} --rays own.csv --device cpu --out hits.csv"
            ));
            let judge = format!("judge --scene {scene} --rays own.csv --hits hits.csv");
            let said = desk.run(&judge);
            assert_eq!(
                said.contains("this is acne") && said.contains("raise t_min"),
                has_acne,
                "{said}"
            );
            assert_eq!(
                desk.json(&format!("{judge} --json"))["acne"]["rays"].as_u64() > Some(100),
                has_acne
            );
        }
    }
    // A ray into a sphere is meant to meet its far side.
    desk.write("ball.csv", "x,y,z,radius\n0,0,0,1\n");
    desk.write(
        "in.csv",
        "ox,oy,oz,dx,dy,dz,t_min,t_max\n0,1,0,0,-1,0,0.001,inf\n",
    );
    desk.write("far.csv", "ray,primitive,t,nx,ny,nz\n0,0,2,0,-1,0\n");
    let judge = "judge --scene ball.csv --rays in.csv --hits far.csv --check";
    assert!(!desk.run(judge).contains("acne"));
    desk.write("far.csv", "ray,primitive,t,nx,ny,nz\n0,0,2,0,-2,0\n");
    assert_says(&desk.exits(1, judge).out, "normal");
}

#[cfg(unix)]
#[test]
fn an_outside_program_gets_spheres_only_through_their_placeholder() {
    let desk = Desk::new();
    desk.write(
        "copy.sh",
        &format!("cp \"$1\" got.csv; {}", programs::MISS_ALL),
    );
    let trace = "trace --scene spheres --triangles 3 --ray-count 9 --out rows.csv --save-scene ours.csv --tracer 'mine=sh copy.sh";
    desk.run(&format!("{trace} {{spheres}} {{rays}} {{hits}}'"));
    assert_eq!(desk.read("got.csv"), desk.read("ours.csv"));
    assert_eq!(desk.table("got.csv").len(), 3);
    desk.refuses(
        &format!("{trace} {{scene}} {{rays}} {{hits}}'"),
        "has no {spheres}",
    );
}
