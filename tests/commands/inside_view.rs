//! `render`, `witness` and `explain`.

use resvg::tiny_skia::Pixmap;

use super::*;

#[cfg(test)]
fn image(desk: &Desk, flags: &str) -> Pixmap {
    desk.run(&format!("render {flags} --out image.png"));
    Pixmap::load_png(desk.path("image.png")).unwrap()
}

#[cfg(test)]
fn colour(image: &Pixmap, x: u32, y: u32) -> [u8; 3] {
    let pixel = image.pixel(x, y).unwrap();
    [pixel.red(), pixel.green(), pixel.blue()]
}

#[test]
fn the_vertices_are_pure_red_green_and_blue() {
    let desk = Desk::new();
    desk.write("one.obj", "v -1 -1 0\nv 1 -1 0\nv -1 1 0\nf 1 2 3\n");
    let image = image(
        &desk,
        "--scene one.obj --view barycentric --size 100x100 --eye 0,0,1 --look-at 0,0,0 --fov 90",
    );
    for (channel, (x, y)) in [(0, 99), (98, 99), (0, 1)].into_iter().enumerate() {
        let colour = colour(&image, x, y);
        assert!(
            (0..3).all(|other| if other == channel {
                colour[other] > 250
            } else {
                colour[other] < 5
            }),
            "{colour:?}"
        );
    }
}

#[test]
fn shadows_suit_any_scale_and_every_view_differs() {
    let desk = Desk::new();
    let scene = "--scene lesson --triangles 80 --epsilon 0 --size 64x48";
    let [tiny, unit, huge] =
        ["2^-24", "1", "2^24"].map(|scale| image(&desk, &format!("{scene} --scale {scale}")));
    assert!(tiny == unit && unit == huge);
    let views = ["barycentric", "normal", "depth", "primitive", "errors"]
        .map(|view| image(&desk, &format!("{scene} --view {view}")));
    assert!((0..5).all(|view| views[view] != unit && !views[..view].contains(&views[view])));
    assert!(image(&desk, &format!("{scene} --stride 12")) != unit);
}

#[test]
fn a_wrong_pixel_is_explained_and_its_reproducer_fails_the_same_way() {
    let desk = Desk::new();
    let scene = "--scale 0.003 --size 64x48";
    let errors = image(&desk, &format!("{scene} --view errors"));
    let x = (0..64)
        .find(|&x| colour(&errors, x, 24) == [213, 94, 0])
        .unwrap();
    let story = desk.run(&format!("explain {scene} --pixel {x},24 --save lost"));
    assert_says(&story, "false_rejection, cause determinant");
    assert_says(&story, "< 1e-7");
    let command = story
        .lines()
        .last()
        .unwrap()
        .trim()
        .strip_prefix("raygauge ")
        .unwrap();
    assert_says(&desk.run(command), "false_rejection,determinant");
    assert_says(
        &desk.run(&format!("explain {scene} --pixel 32,24")),
        "Nothing went wrong",
    );
}

#[test]
fn a_rows_worst_ray_is_explained_from_its_folder() {
    let desk = Desk::new();
    desk.run("sweep --rays random,edges --ray-count 1k --epsilon 0 --no-timing --out out");
    let story = desk.run("explain --from out --row 1 --save crack");
    assert_says(&story, "cause edge");
    assert_says(
        &desk.run("trace --scene crack.obj --rays crack.csv --epsilon 0"),
        "false_rejection,edge",
    );
}

#[test]
fn the_witness_agrees_unless_the_stride_is_wrong() {
    let desk = Desk::new();
    assert_says(
        &desk.run("witness --scene soup --triangle 1279"),
        "byte 20464: [3837, 3838, 3839]",
    );
    let drifting = desk.exits(1, "witness --scene soup --stride 12").out;
    assert_eq!(
        (
            drifting.matches("same").count(),
            drifting.matches("DIFFERENT").count()
        ),
        (3, 5)
    );
}

#[test]
fn numbers_out_of_range_are_refused() {
    let desk = Desk::new();
    desk.refuses("witness --triangle 1280", "no triangle 1280");
    desk.refuses("explain --ray 65536", "no ray 65536");
    desk.refuses("explain --ray 18446744073709551615", "no ray");
    desk.refuses("explain --pixel 640,0", "no pixel 640,0");
    desk.refuses("render --size 100000x100000 --out big.png", "too large");
    desk.refuses(
        "render --size 8000x8000 --scale 1,2,3 --out big.png",
        "too large",
    );
    desk.refuses(
        "render --eye 0,0,0 --look-at 0,0,0 --out blind.png",
        "--eye",
    );
}
