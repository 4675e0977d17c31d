//! What a teacher uses: the lecture, the tour, pictures, worked examples, and the tree on the CPU.

use itertools::Itertools;
use resvg::tiny_skia::Pixmap;

use super::*;

#[test]
fn the_course_is_a_whole_lecture_that_opens_with_its_answer() {
    let desk = Desk::new();
    // Small pictures, few rays and the CPU keep this quick.
    let lecture = std::fs::read_to_string(repository().join("experiments/course.toml")).unwrap();
    let small = |line| {
        if str::starts_with(line, "size = ") {
            "size = '160x120'"
        } else {
            line
        }
    };
    desk.write(
        "course.toml",
        &Vec::from_iter(lecture.lines().map(small)).join("\n"),
    );
    let outcome = desk.exits(
        0,
        "run course.toml --ray-count 4k --max-time 0 --device VULKAN --out out",
    );
    assert!(
        outcome.out.starts_with("Small triangles vanish."),
        "{}",
        outcome.out
    );
    assert!(!outcome.err.contains("left out"), "{}", outcome.err);

    let report = desk.read("out/report.html");
    let sections = Vec::from_iter(report.split("<section ").skip(1).take(9));
    let expected = [
        ("its weights", "id=\"lab\""),
        ("winding", "Swap B and C"),
        ("16 bytes", "12 bytes apart and read"),
        ("spheres stay", "id=\"sliders\""),
        ("A crack", "Rays slip between triangles."),
        ("Acne", "have acne"),
        ("A sphere from far away", "1,600 times its radius"),
        ("Frame time", "16.7 ms: a"),
        ("a tree takes over", "the CPU's tree is"),
    ];
    for (section, (title, content)) in sections.iter().zip_eq(expected) {
        assert_says(section.split("</h2>").next().unwrap(), title);
        assert_says(section, content);
    }
    assert!(!report.contains("<h2>Charts</h2>") && !report.contains("<h2>Images</h2>"));

    assert_says(
        &outcome.out,
        "Slides: out/slides.pdf, or to edit them, out/slides.pptx",
    );
    let slides =
        String::from_utf8_lossy(&std::fs::read(desk.path("out/slides.pdf")).unwrap()).into_owned();
    assert_eq!(
        slides.matches("/MediaBox [0 0 960 540]").count(),
        1 + lecture.matches("[[section.slide]]").count()
    );
    // A phone shows a sheet's three tiles and its foot one under the other.
    assert_eq!(
        report
            .split("</header>")
            .next()
            .unwrap()
            .matches("<image ")
            .count(),
        4
    );

    let mut grid = desk.table("out/results.csv");
    grid.retain(|row| row["sweep"] == "grid" && row["epsilon"] == "1e-7");
    assert!(
        grid.iter()
            .any(|row| (0.42..0.58).contains(&number(row, "false_rejection_rate")))
    );
    let crack = Pixmap::load_png(desk.path("out/images/crack.png")).unwrap();
    let is_lost = |x, y| colour(&crack, x, y) == [0x00, 0x72, 0xb2];
    let lost = |columns: std::ops::Range<u32>| {
        columns
            .flat_map(|x| (0..120).filter(move |&y| is_lost(x, y)))
            .count()
    };
    assert!(lost(0..160) > 20 && lost(168..328) == 0);
}

#[test]
fn the_worked_example_of_the_lecture_has_the_numbers_that_explain_gives() {
    let desk = Desk::new();
    desk.write("one.obj", "v 1 0 0\nv 5 0 0\nv 1 4 0\nf 1 2 3\n");
    desk.write("ray.csv", "ox,oy,oz,dx,dy,dz\n1,1,2,1,0,-1\n");
    let worked = desk.run("explain --scene one.obj --rays ray.csv --device cpu --ray 0 --worked");
    let worked = worked
        .split_whitespace()
        .join(" ")
        .replace("-0.0", "0")
        .replace(".0", "");
    let lecture = std::fs::read_to_string(repository().join("experiments/course.toml")).unwrap();
    for (on_slide, explained) in [
        (
            "e1 = (4, 0, 0) and e2 = (0, 4, 0)",
            "B - A [4, 0, 0] e2 C - A [0, 4, 0]",
        ),
        ("p = d × e2 = (4, 0, 4)", "d × e2 [4, 0, 4]"),
        ("det = e1 · p = 16", "cos θ 16 truly 16"),
        ("s = o − A = (0, 1, 2)", "origin - A [0, 1, 2]"),
        ("u = s · p / det = 8 / 16", "weight of B 0.5 "),
        ("q = s × e1 = (0, 8, −4)", "s × e1 [0, 8, -4]"),
        ("v = d · q / det = 4 / 16", "weight of C 0.25 "),
        ("t = e2 · q / det = 32 / 16", "e2 · q / det 2 "),
    ] {
        assert_says(&lecture, on_slide);
        assert_says(&worked, explained);
    }
}

#[test]
fn the_tour_says_what_it_found_in_250_words() {
    let printed = Desk::new().run("run --ray-count 8k --max-time 0.02 --device cpu");
    assert!(printed.starts_with("Small triangles vanish."), "{printed}");
    assert_says(&printed, "the watertight kernel, which loses none");
    assert!(printed.split_whitespace().count() <= 250, "{printed}");
}

#[cfg(test)]
fn colour(image: &Pixmap, x: u32, y: u32) -> [u8; 3] {
    let pixel = image.pixel(x, y).unwrap();
    [pixel.red(), pixel.green(), pixel.blue()]
}

/// The colours of a picture of 200 x 150 pixels, row by row.
#[cfg(test)]
fn picture(desk: &Desk, flags: &str) -> Vec<[u8; 3]> {
    desk.run(&format!(
        "render {flags} --size 200x150 --device cpu --out a.png"
    ));
    let image = Pixmap::load_png(desk.path("a.png")).unwrap();
    (0..200 * 150)
        .map(|at| colour(&image, at % 200, at / 200))
        .collect()
}

#[test]
fn edges_are_smoothed_but_no_wrong_pixel_is() {
    let desk = Desk::new();
    let is_marked = |[red, green, blue]: [u8; 3]| red != green || green != blue;
    for scene in [
        "--scene lesson --triangles 80 --scale 0.0015",
        "--scene room --triangles 120 --spawn none",
    ] {
        let marks = picture(&desk, &format!("{scene} --view errors --plain"));
        assert!(marks.iter().filter(|&&mark| is_marked(mark)).count() > 100);
        for view in ["shaded", "errors"] {
            let [plain, smooth] = ["--plain", ""]
                .map(|flag| picture(&desk, &format!("{scene} --view {view} {flag}")));
            let changed = Vec::from_iter((0..plain.len()).filter(|&at| plain[at] != smooth[at]));
            assert!(
                changed.iter().all(|&at| !is_marked(marks[at])),
                "{scene}, {view}"
            );
            assert!(
                changed.len() > 50 || scene.contains("room"),
                "{scene}, {view}"
            );
        }
    }
}

#[test]
fn the_barycentric_view_has_a_letter_beside_each_vertex() {
    let desk = Desk::new();
    desk.write("one.obj", "v -1 0 0\nv 1 0 0\nv 0 1.5 0\nf 1 2 3\n");
    let flags = "--scene one.obj --view barycentric --eye 0,0.7,6";
    let [plain, lettered] = ["--plain", ""].map(|flag| picture(&desk, &format!("{flags} {flag}")));
    let is_ink = |colour: [u8; 3]| colour.iter().all(|&part| part < 60);
    assert!(!plain.iter().any(|&colour| is_ink(colour)));
    for channel in 0..3 {
        let is_pure = |at: &usize| plain[*at] != [255; 3];
        let vertex = (0..plain.len())
            .filter(is_pure)
            .max_by_key(|&at| plain[at][channel])
            .unwrap();
        let is_near = |at: &usize| {
            (at % 200).abs_diff(vertex % 200) < 24 && (at / 200).abs_diff(vertex / 200) < 24
        };
        assert!(
            (0..plain.len())
                .filter(is_near)
                .filter(|&at| is_ink(lettered[at]))
                .count()
                > 10,
            "{channel}"
        );
    }
}

#[test]
fn explain_works_through_any_triangle_and_both_sides_of_a_crack() {
    let desk = Desk::new();
    desk.write(
        "two.obj",
        "v 0 0 0\nv 4 0 0\nv 0 2 0\nv 9 9 0\nf 1 2 3\nf 2 4 3\n",
    );
    desk.write("ray.csv", "ox,oy,oz,dx,dy,dz\n-2,1,4,3,0,-4\n0,0,1,0,0,1\n");
    let explain = "explain --scene two.obj --rays ray.csv --device cpu";
    let worked = desk.run(&format!("{explain} --ray 0 --worked"));
    let words = Vec::from_iter(worked.split_whitespace()).join(" ");
    for step in [
        "B second vertex [4.0, 0.0, 0.0]",
        "e2 C - A [0.0, 2.0, 0.0] area |e1 × e2| / 2 4 cos θ between -d and the normal 0.8 p d × e2 [8.0, ",
        "cos θ 32 truly 32",
        "weight of B 0.25 truly 0.25 q s × e1 [0.0, 16.0, -4.0]",
        "weight of C 0.5 truly 0.5",
        "weight of A 0.25 truly 0.25 t e2 · q / det 1 truly 1 The course's test accepts it",
    ] {
        assert_says(&words, step);
    }
    assert_says(
        &desk.run(&format!("{explain} --ray 0 --triangle 1")),
        "rejects it, because u < 0. The right answer is a miss.",
    );
    desk.refuses(
        &format!("{explain} --ray 0 --triangle 2"),
        "there is no triangle 2",
    );
    assert_says(
        &desk.run(&format!("{explain} --ray 1 --worked")),
        "Name one to work through",
    );

    let crack = desk.run("explain --rays edges --epsilon 0 --ray 0 --device cpu --worked");
    assert_says(
        &crack,
        "The other side of the edge, triangle 328, tested alone: rejected by edge",
    );
    assert_eq!(crack.matches("The course's test rejects it").count(), 2);
}

#[test]
fn the_tree_on_the_cpu_loses_only_what_its_test_loses() {
    let desk = Desk::new();
    let outcome = desk.without_vulkan(
        "sweep --tracer exhaustive --tracer cpu-tree --device cpu --scene soup,boxes --triangles 1,500 --epsilon 0 \
         --rays random,axial,segments --query closest,shadow --cull none,back --ray-count 1k --no-timing --out out",
    );
    assert_eq!(outcome.status, Some(0), "{}", outcome.err);
    let (tree, ours): (Vec<_>, Vec<_>) = desk
        .table("out/results.csv")
        .into_iter()
        .partition(|row| row["tracer"] == "cpu-tree");
    assert_eq!([tree.len(), ours.len()], [48, 48]);
    for (tree, ours) in tree.iter().zip_eq(&ours) {
        assert!(number(tree, "true_hits") > 0.0);
        assert!(
            ["escaped", "faults"]
                .iter()
                .all(|count| number(tree, count) <= number(ours, count)),
            "{tree:?}"
        );
    }
}
