//! `trace`, `judge`, `inspect` and `devices`.

use super::*;

#[test]
fn a_trace_and_its_scene_replay_with_no_flags() {
    let desk = Desk::new();
    desk.run("trace --scale 0.0031 --offset -0.7 --rays edges --ray-count 2k --direction-length 3 --out first.csv --save-scene scene.obj");
    desk.run("trace --scene scene.obj --rays first.csv --out second.csv");
    assert!(desk.read("first.csv") == desk.read("second.csv"));
    assert_says(&desk.read("first.csv"), "false_rejection,edge");
    desk.refuses(
        "trace --scene scene.obj --rays first.csv --out first.csv",
        "also an input",
    );
    desk.refuses("trace --epsilon 0,1", "one value for --epsilon");
    desk.refuses("trace --scene lesson --save-scene lesson.obj", "spheres");
}

#[test]
fn scale_multiplies_a_ray_files_origins_and_intervals_only() {
    let desk = Desk::new();
    desk.write("rays.csv", "ox,oy,oz,dx,dy,dz,t_min,t_max\n0,0,3,0,0,-2,0.5,4\n0,0,3,0,0,-2,0,inf\n0,0,3,0,0,-2,0,1e38\n");
    desk.run("trace --rays rays.csv --scale 8 --offset 1 --device cpu --out out.csv");
    let values =
        |ray: &Record| ["ox", "oz", "dz", "t_min", "t_max"].map(|column| number(ray, column));
    let no_limit = [1.0, 25.0, -2.0, 0.0, f32::MAX.into()];
    assert_eq!(
        Vec::from_iter(desk.table("out.csv").iter().map(values)),
        [[1.0, 25.0, -2.0, 4.0, 32.0], no_limit, no_limit]
    );
}

#[test]
fn rays_are_the_same_on_every_platform_and_in_every_release() {
    let desk = Desk::new();
    desk.run("trace --scene soup --ray-count 2 --device cpu --out out.csv");
    let ray = &desk.table("out.csv")[1];
    assert_eq!(
        [number(ray, "ox"), number(ray, "dz")],
        [0.022714126855134964, 0.6942030191421509]
    );
}

#[test]
fn judge_passes_ties_and_neighbours_and_catches_leaks() {
    let desk = Desk::new();
    let aimed = "--rays edges --ray-count 2k --device cpu";
    let traced = desk.run(&format!(
        "trace {aimed} --kernel watertight --out tight.csv --save-scene scene.obj"
    ));
    assert!(!traced.contains(" 0 neighbour"), "{traced}");
    desk.run(&format!("trace {aimed} --out leaky.csv"));
    let judge = "judge --scene scene.obj --rays tight.csv --check --hits";
    desk.run(&format!("{judge} tight.csv"));
    assert_says(
        &desk.exits(1, &format!("{judge} leaky.csv")).out,
        "The worst rays",
    );
    desk.run(&format!(
        "{judge} leaky.csv --max-wrong 20% --out verdicts.csv"
    ));
    let verdicts = |name| {
        Vec::from_iter(
            desk.table(name)
                .into_iter()
                .map(|ray| ray["verdict"].clone()),
        )
    };
    assert_eq!(verdicts("verdicts.csv"), verdicts("leaky.csv"));
    desk.write("short.csv", "ray,primitive,t\n0,5,1.0\n");
    desk.refuses(&format!("{judge} short.csv"), "short.csv");
}

#[test]
fn judge_faults_a_triangle_that_only_shares_the_plane() {
    let desk = Desk::new();
    desk.write(
        "square.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\nf 2 4 3\n",
    );
    desk.write("ray.csv", "ox,oy,oz,dx,dy,dz\n0.1,0.1,2,0,0,-1\n");
    let judge = |status, t| {
        desk.write("hits.csv", &format!("ray,primitive,t\n0,1,{t}\n"));
        desk.exits(
            status,
            "judge --scene square.obj --rays ray.csv --hits hits.csv --check",
        )
    };
    assert_says(&judge(1, 2).out, "may not be numbered from 0");
    assert_says(&judge(1, 3).out, "1 false_acceptance");
    desk.refuses(
        "trace --out same.obj --save-scene same.obj",
        "the same file",
    );
}

#[test]
fn inspect_and_devices_print_json() {
    let desk = Desk::new();
    desk.write("flat.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\nf 1 1 2\n");
    let json = |line| serde_json::from_str::<serde_json::Value>(&desk.run(line)).unwrap();
    let mesh = json("inspect flat.obj --json");
    assert_eq!(
        (
            &mesh["triangles"],
            &mesh["area"],
            &mesh["degenerate"][0]["triangle"]
        ),
        (&2.into(), &1.0.into(), &1.into())
    );
    let devices = json("devices --json");
    let kinds = Vec::from_iter(
        devices
            .as_array()
            .unwrap()
            .iter()
            .map(|device| device["kind"].as_str().unwrap()),
    );
    let is_gpu = raygauge::Device::open(&test_device()).unwrap().is_gpu();
    let under_test = if is_gpu { "gpu" } else { "software" };
    assert!(
        kinds.contains(&under_test) && kinds.ends_with(&["cpu"]),
        "{kinds:?}"
    );
}
