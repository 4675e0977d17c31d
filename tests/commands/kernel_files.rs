//! Kernel files as people write them: in the course's form, with their own names, and with includes.

use super::*;

const COURSE: &str = include_str!("../../examples/kernels/course.glsl");
const SWEEP: &str = "sweep --triangles 80 --rays random,segments --ray-count 2k --device VULKAN --no-timing --overwrite --out out";

/// The rows of a kernel file, in which every ray must agree, with its u and v.
#[cfg(test)]
#[track_caller]
fn sound_rows(desk: &Desk, flags: &str) -> Vec<Record> {
    desk.run(&format!("{SWEEP} {flags} --check"));
    let rows = desk.table("out/results.csv");
    assert!(rows.iter().all(|row| row["wrong_barycentrics"] == "0"));
    rows
}

#[test]
fn the_courses_form_runs_in_every_loop() {
    let desk = Desk::new();
    desk.write("my.glsl", COURSE);
    let flags = "--kernel my.glsl --loop simple,tuned,screened --query closest,shadow";
    desk.run(&format!("{SWEEP} {flags} --check"));
    assert_eq!(sound_rows(&desk, "--kernel my.glsl")[0]["epsilon"], "");

    desk.run(&format!("{SWEEP} --kernel my.glsl --cull back"));
    assert_says(
        &desk.table("out/results.csv")[0]["reason"],
        "does not read our CULL_BACK",
    );
    let culling = COURSE.replace("abs(det) < 1e-7", "(CULL_BACK ? det : abs(det)) < epsilon");
    desk.write("my.glsl", &culling);
    assert_eq!(
        number(
            &sound_rows(&desk, "--kernel my.glsl --cull back")[0],
            "epsilon"
        ),
        1e-7
    );
}

#[test]
fn a_whole_shader_may_bring_its_own_ray_and_hit() {
    let desk = Desk::new();
    let shader = format!(
        "#version 450
        layout(binding = 0) uniform Limits {{ vec2 limits; }};
        layout(local_size_x = 8,
               local_size_y = 8) in; layout(binding = 1, rgba8) uniform writeonly image2D picture;
        struct Triangle {{ uvec3 indices; uint material; }};
        layout(std430, binding = 6) readonly buffer Triangles {{ Triangle triangles[]; }};
        struct Ray {{ vec3 direction; vec3 origin; }};
        struct Hit {{ float t; vec2 barycentric; vec3 normal, position; uint material; bool found; }};
        Hit noHit() {{ Hit hit; hit.found = false; return hit; }}
        {}
        void main() {{ imageStore(picture, ivec2(0), vec4(triangles[0].material)); }}",
        COURSE.replace("vec3(1.0 - u - v, u, v)", "vec2(u, v)")
    );
    desk.write("my.glsl", &shader);
    sound_rows(&desk, "--kernel my.glsl");

    for (right, wrong, cause) in [
        (
            "vec3 origin;",
            "vec3 origin; vec3 inverse;",
            "cannot fill the field `inverse`",
        ),
        (
            "float tMin, float tMax) {",
            "float tMin, float tMax) { tMin = limits.x;",
            "it reads `Limits` at binding 0",
        ),
        (
            "bool found;",
            "bool isHit;",
            "its `Hit` needs a field `found`",
        ),
        (
            ", float tMin, float tMax) {",
            ") { float tMin, tMax;",
            "Hit intersectTriangle(Ray ray",
        ),
    ] {
        desk.write("my.glsl", &shader.replace(right, wrong));
        desk.refuses(&format!("{SWEEP} --kernel my.glsl"), cause);
    }
}

#[test]
fn a_users_names_never_collide_with_ours() {
    let desk = Desk::new();
    let names = "
        struct Triangle { vec3 a, b, c; };
        struct Hit { int n; }; struct Record { int n; }; struct Search { int n; }; struct Rays { int n; };
        const float MISS = -1.0, test = 2.0, control = 3.0, ENDS_EARLY = 4.0;
        float vertices[2], tile, ray, search, prepare;
        float divide(float a, float b) { return a / b; }
        vec3 corner(Triangle triangle, int which) { return triangle.a; }
        #define WORKGROUP_SIZE 2u
        #define RAYS 0u
        #define best worst
        bool intersect(";
    desk.plant(&[("bool intersect(", names)]);
    let flags = "--kernel my.glsl --loop simple,tuned,screened --arithmetic native,strict";
    assert_eq!(sound_rows(&desk, flags).len(), 12);
    let why = desk.run("explain --kernel my.glsl --device VULKAN --rays faces --epsilon 1 --ray 0");
    assert_says(&why, "rejected by determinant");

    // These compile beside our names, and a macro alone must not reach into our loop.
    let kept = "
        #define UNROLL 64u
        #if 0
        struct Ray { vec3 o, d; };
        #endif
        vec3 divide(vec3 a, float b) { return a * divide(1.0, b); }
        bool intersect(";
    desk.plant(&[("bool intersect(", kept)]);
    sound_rows(&desk, "--kernel my.glsl");
}

#[test]
fn the_epsilon_axis_applies_only_where_it_reaches_the_kernel() {
    let desk = Desk::new();
    let epsilons = |changes: &[(&str, &str)]| {
        desk.plant(changes);
        let rows = sound_rows(&desk, "--kernel my.glsl --epsilon 0,1e-9");
        Vec::from_iter(rows[..2].iter().map(|row| row["epsilon"].clone()))
    };
    let start = "bool intersect(";
    for own in [
        (start, "const float epsilon = 1e-8; bool intersect("),
        (start, "#define epsilon 1e-8\nbool intersect("),
        ("vec3 e1 =", "float epsilon = 1e-8; vec3 e1 ="),
    ] {
        assert_eq!(epsilons(&[own]), ["", ""], "{own:?}");
    }
    let helper =
        "bool is_tiny(float x, float epsilon) { return abs(x) < epsilon; } bool intersect(";
    let passed_on = [
        (start, helper),
        ("abs(det) < epsilon", "is_tiny(det, epsilon)"),
    ];
    assert_eq!(epsilons(&passed_on), ["0.0", "1e-9"]);
}

#[test]
fn includes_are_found_beside_their_includer_and_count_as_input() {
    let desk = Desk::new();
    std::fs::create_dir_all(desk.path("shaders/lib")).unwrap();
    let main = "\u{feff}#include \"lib/test.glsl\" // ours\r\n#include <lib/arithmetic.glsl>\r\n";
    desk.write("shaders/my.glsl", main);
    let test = format!(
        "#include \"arithmetic.glsl\"\n{}",
        COURSE.replace("1e-7", "TINY")
    );
    desk.write("shaders/lib/test.glsl", &test);
    let constants = |text: &str| desk.write("shaders/lib/arithmetic.glsl", text);
    constants("#pragma once\nconst float TINY = 1e-7;\n");
    sound_rows(&desk, "--kernel shaders/my.glsl");

    constants("#pragma once\nconst float TINY = 1e-6;\n");
    let again = format!(
        "{} --kernel shaders/my.glsl",
        SWEEP.replace("--overwrite", "")
    );
    desk.refuses(&again, "another input file");
    desk.refuses(
        "explain --from out --ray 0",
        "arithmetic.glsl: it has changed",
    );
    desk.refuses(
        "trace --kernel shaders/my.glsl --out shaders/lib/test.glsl",
        "also an input",
    );
    for (text, cause) in [
        (
            "#pragma once\n\nconst float TINY = oops;\n",
            "shaders/lib/arithmetic.glsl:3: 'oops'",
        ),
        (
            "#include \"gone.glsl\"\n",
            "arithmetic.glsl:1: there is no file gone.glsl",
        ),
        (
            "#include \"test.glsl\"\n#include \"test.glsl\"\n",
            "include each other",
        ),
    ] {
        constants(text);
        desk.refuses(&again, cause);
    }
}

/// What `naga FILE.wgsl FILE.comp --profile core450` writes.
#[cfg(test)]
fn translated(wgsl: &str) -> String {
    use naga::back::glsl::{Options, PipelineOptions, Version, Writer};
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
    let info = validator.validate(&module).unwrap();
    let options = Options {
        version: Version::Desktop(450),
        ..Options::default()
    };
    let entry = PipelineOptions {
        shader_stage: naga::ShaderStage::Compute,
        entry_point: "main".into(),
        multiview: None,
    };
    let mut glsl = String::new();
    let writer = Writer::new(
        &mut glsl,
        &module,
        &info,
        &options,
        &entry,
        Default::default(),
    );
    writer.unwrap().write().unwrap();
    glsl
}

#[test]
fn wgsl_through_naga_is_graded_as_the_same_glsl_is() {
    let desk = Desk::new();
    desk.write("course.glsl", COURSE);
    desk.write(
        "course.comp",
        &translated(include_str!("../../examples/kernels/course.wgsl")),
    );
    let [direct, through_naga] = ["course.glsl", "course.comp"]
        .map(|file| desk.json(&format!("grade --kernel {file} --device VULKAN --json")));
    assert_eq!(not_passed(&direct), not_passed(&through_naga));
    desk.run("grade --battery course --kernel course.comp --device VULKAN --check");
    desk.refuses("grade --kernel course.wgsl", "translate it with `naga");
    assert_eq!(
        not_passed(&direct)[..2],
        [("culling", "unsupported"), ("edges", "not-watertight")]
    );
}
