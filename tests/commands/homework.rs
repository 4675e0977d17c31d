//! The starter code fails its marker, and the solutions pass it.

use super::*;

#[cfg(test)]
fn bring_all(desk: &Desk, folder: &str) {
    for entry in std::fs::read_dir(repository().join("examples").join(folder)).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            desk.bring(&path, path.file_name().unwrap().to_str().unwrap());
        }
    }
}

/// A desk with a student's copy of the homework.
#[cfg(test)]
pub fn desk() -> Desk {
    let desk = Desk::new();
    bring_all(&desk, "homework");
    desk
}

#[test]
fn the_marker_in_the_guide_fails_the_starter_and_passes_the_solution() {
    let guide = std::fs::read_to_string(repository().join("docs/teaching.md")).unwrap();
    let marker = guide
        .lines()
        .find_map(|line| line.strip_prefix("raygauge grade "))
        .unwrap();
    let marker = format!("grade {marker} --device VULKAN");
    let desk = desk();
    assert_says(&desk.exits(1, &marker).out, "It hits no front face at all");
    bring_all(&desk, "solutions");
    desk.run(&marker);
}

#[test]
fn the_rays_have_no_answers_and_judge_marks_the_python_tracer() {
    let desk = desk();
    assert!(
        desk.read("rays.csv")
            .starts_with("ray,ox,oy,oz,dx,dy,dz,t_min,t_max\n")
    );
    let Ok(python) = std::env::var("RAYGAUGE_PYTHON") else {
        return leave_out(
            "python",
            "the homework in Python; RAYGAUGE_PYTHON names a Python",
        );
    };
    for (status, verdict) in [(1, "81 faults in 256 rays"), (0, "no fault in 256 rays")] {
        let mut tracer = Command::new(&python);
        tracer
            .args(["-B", "tracer.py", "ball.obj", "rays.csv", "hits.csv"])
            .current_dir(&desk.0);
        assert!(tracer.status().unwrap().success());
        let marker = "judge --scene ball.obj --rays rays.csv --hits hits.csv --faults-only";
        assert_says(&desk.exits(status, marker).out, verdict);
        bring_all(&desk, "solutions");
    }
}

#[test]
fn a_test_that_forgets_t_max_lets_a_triangle_cover_a_nearer_sphere() {
    let desk = desk();
    let explain = "explain --scene lesson --triangles 80 --eye=-3,1,5 --pixel 230,300 --kernel my.glsl --device VULKAN";
    desk.plant(&[]);
    assert_says(&desk.run(explain), "device     sphere 0");
    desk.plant(&[(" || t > ray.t_max", "")]);
    let story = desk.run(explain);
    assert_says(&story, "truth      sphere 0");
    assert_says(&story, "device     primitive 4 (triangle 0)");
}
