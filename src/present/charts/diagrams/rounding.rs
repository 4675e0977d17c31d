//! Diagrams so magnified that single f32 values can be seen.

use glam::{DVec2, Vec3, dvec2, vec3};
use itertools::iproduct;

use super::RayAndTriangle;
use super::canvas::{Canvas, number};
use crate::base::floats::ulp;
use crate::base::numbers::round;
use crate::present::look::ACNE;
use crate::present::marks::Mark;

/// Two triangles that share the edge from the second point to the third.
const SQUARE: [Vec3; 4] = [
    vec3(-2.0, -1.0, 0.0),
    vec3(3.0, -1.0, 1.0),
    vec3(-1.0, 2.0, 0.0),
    vec3(3.0, 3.0, 1.0),
];
pub const GRID: [i32; 2] = [22, 16];

/// Which of the two triangles accept the ray whose origin is so many f32 values right of the middle one, and up.
pub fn accepted_by(steps: [i32; 2]) -> [bool; 2] {
    let [a, b, c, d] = SQUARE;
    let direction = vec3(0.1, -0.1, -0.9);
    let middle = b.lerp(c, 0.45) - 3.0 * direction;
    let stepped =
        |value: f32, steps: i32| f32::from_bits(value.to_bits().wrapping_add_signed(steps));
    let origin = vec3(
        stepped(middle.x, steps[0]),
        stepped(middle.y, steps[1]),
        middle.z,
    );
    [[a, b, c], [c, b, d]].map(|corners| {
        RayAndTriangle {
            corners,
            origin,
            direction,
        }
        .tested()
        .0
    })
}

pub fn crack(canvas: &mut Canvas) {
    const CELL: f64 = 13.0;
    let corner = dvec2(150.0, 38.0);
    let [first, second] = [canvas.palette.safe, canvas.palette.grid];
    let [both, neither] = [canvas.palette.course, canvas.colours([0])[0]];

    let at = |point: Vec3| dvec2(58.0, 165.0) + 22.0 * dvec2(point.x.into(), (-point.y).into());
    let [a, b, c, d] = SQUARE;
    canvas.shape(&[a, b, c].map(at), first);
    canvas.shape(&[d, c, b].map(at), second);
    let spot = at(b.lerp(c, 0.45));
    for down in [0.0, CELL * f64::from(GRID[1])] {
        canvas.dashes(&[spot, corner + dvec2(0.0, down)], canvas.palette.muted);
    }
    canvas.dot(spot, 3.0, canvas.palette.ink);

    let square = |at: DVec2, colour| Mark::area([at.into(), (at + CELL - 1.0).into()], colour);
    let keys = [
        ([true, false], first, "the first triangle"),
        ([false, true], second, "the second"),
        ([true, true], both, "both"),
        ([false, false], neither, "neither: a crack"),
    ];
    for (across, down) in iproduct!(0..GRID[0], 0..GRID[1]) {
        let accepted = accepted_by([across - GRID[0] / 2, GRID[1] / 2 - down]);
        let key = keys.iter().find(|key| key.0 == accepted);
        let place = corner + CELL * dvec2(across.into(), down.into());
        canvas.marks.extend(key.map(|key| square(place, key.1)));
    }
    canvas.words(
        [224.0, 18.0],
        "Each square is one ray, a single f32 step from the next.",
    );
    canvas.heading([20.0, 268.0], "It is accepted by:");
    for (place, (_, colour, meaning)) in keys.into_iter().enumerate() {
        let at = dvec2(
            20.0 + 200.0 * (place % 2) as f64,
            284.0 + 22.0 * (place / 2) as f64,
        );
        canvas.marks.push(square(at, colour));
        canvas.heading((at + dvec2(20.0, 6.0)).into(), meaning);
    }
}

/// The ramp z = x / 3.
const RAMP: [Vec3; 3] = [
    vec3(0.0, -3.0, 0.0),
    vec3(6.0, 0.0, 2.0),
    vec3(0.0, 3.0, 0.0),
];

/// A hit point as f32 gives it, in the plane y = 0: the one of a few that lies deepest under the ramp.
pub fn sunken_point() -> DVec2 {
    let direction = vec3(0.6, 0.0, -0.8);
    let hit_point = |tenths: u8| {
        let origin = vec3(f32::from(tenths) / 10.0, 0.0, 5.0);
        let (_, found) = RayAndTriangle {
            corners: RAMP,
            origin,
            direction,
        }
        .tested();
        let point = (origin + found.t * direction).as_dvec3();
        dvec2(point.x, point.z)
    };
    let deepest = (5..12)
        .map(hit_point)
        .max_by(|a, b| depth(*a).total_cmp(&depth(*b)));
    deepest.unwrap_or_default()
}

fn up_the_ramp() -> DVec2 {
    dvec2(3.0, 1.0).normalize()
}

/// How far under the ramp a point lies.
pub fn depth(point: DVec2) -> f64 {
    point.perp_dot(up_the_ramp())
}

pub fn bias(canvas: &mut Canvas) {
    let point = sunken_point();
    let to_light = dvec2(0.6, 0.8);
    let again = depth(point) / up_the_ramp().perp_dot(to_light);
    let bias = round(2.0 * again, 1);
    let zoom = 62.0 / depth(point);
    let at = |place: DVec2| dvec2(130.0, 250.0) + zoom * (place - point) * dvec2(1.0, -1.0);

    let on_ramp = |x: f64| {
        let x = point.x + (x - 130.0) / zoom;
        at(dvec2(x, x / 3.0))
    };
    let surface = [on_ramp(0.0), on_ramp(448.0)];
    canvas.fill(
        &[
            surface[0],
            surface[1],
            dvec2(448.0, 330.0),
            dvec2(0.0, 330.0),
        ],
        canvas.palette.strip,
    );
    canvas.line(&surface, canvas.palette.ink, 2.0);

    let [start, crossing, resumed] = [0.0, again, bias].map(|t| at(point + t * to_light));
    let cool = canvas.colours([0])[0];
    canvas.dashes(&[start, resumed], cool);
    canvas.arrow(resumed, resumed + 60.0 * to_light * dvec2(1.0, -1.0), cool);
    canvas.dot(start, 5.0, canvas.palette.ink);
    canvas.dot(crossing, 5.0, ACNE);
    canvas.dot(resumed, 4.0, cool);
    canvas.words(
        start + dvec2(30.0, 24.0),
        &format!("The hit point lies {} too deep.", number(depth(point))),
    );
    canvas.text(
        crossing + dvec2(115.0, 20.0),
        &format!("The shadow ray hits at\nt = {}: acne.", number(again)),
        ACNE,
    );
    canvas.text(
        resumed + dvec2(-112.0, -20.0),
        &format!("A bias of {}\nstarts it here.", number(bias)),
        cool,
    );
    canvas.text(
        [224.0, 312.0],
        "The dots are the points that f32 can hold.",
        canvas.palette.muted,
    );

    let spacing = dvec2(ulp(point.x), ulp(point.y));
    let texts = Vec::from_iter(canvas.marks.iter().filter_map(Mark::text_corners));
    let is_within = |place: DVec2, [low, high]: [[f64; 2]; 2]| {
        place.cmpgt(DVec2::from(low) - 4.0).all() && place.cmplt(DVec2::from(high) + 4.0).all()
    };
    for (across, up) in iproduct!(-12..12, -12..12).filter(|&steps| steps != (0, 0)) {
        let place = at(point + spacing * dvec2(across.into(), up.into()));
        if is_within(place, [[8.0; 2], [440.0, 290.0]])
            && !texts.iter().any(|&text| is_within(place, text))
        {
            canvas.dot(place, 1.8, canvas.palette.subdued);
        }
    }
}
