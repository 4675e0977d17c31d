//! Diagrams of the worked example's ray and triangle.

use glam::{DVec2, Vec3, dvec2, vec3};

use super::canvas::{Canvas, number, triple};
use super::{EXAMPLE, RayAndTriangle};
use crate::tracer::interface::COURSE_EPSILON;

/// Where a point lies on the page, if x runs to the right, y into the page and z up.
fn oblique(origin: DVec2, unit: f64) -> impl Fn(Vec3) -> DVec2 + Copy {
    move |point| {
        let [x, y, z] = point.as_dvec3().to_array();
        origin + unit * dvec2(x + 0.55 * y, -0.45 * y - 1.25 * z)
    }
}

/// The same for a view straight down the z axis.
fn from_above(origin: DVec2, unit: f64) -> impl Fn(Vec3) -> DVec2 + Copy {
    move |point| origin + unit * dvec2(point.x.into(), (-point.y).into())
}

pub fn ray(canvas: &mut Canvas) {
    let RayAndTriangle {
        corners: [a, b, c],
        origin,
        direction,
    } = EXAMPLE;
    let (_, found) = EXAMPLE.tested();
    let hit = origin + found.t * direction;
    let [first, second] = canvas.colours([0, 2]);
    let [warm, muted] = [canvas.palette.course, canvas.palette.muted];
    let at = oblique(dvec2(-12.0, 268.0), 78.0);

    canvas.shape(&[a, b, c].map(at), canvas.palette.strip);
    canvas.arrow(at(a), at(b), first);
    canvas.arrow(at(a), at(c), second);
    let foot = a + found.u * (b - a);
    canvas.dashes(&[foot, hit].map(at), second);
    canvas.dashes(&[origin, origin.with_z(0.0)].map(at), muted);
    canvas.line(&[origin, hit].map(at), warm, 1.0);
    canvas.arrow(at(origin), at(origin + direction), warm);
    canvas.dot(at(origin), 4.0, warm);
    canvas.dot(at(hit), 5.0, warm);

    canvas.words(at(a) + dvec2(-8.0, 18.0), &format!("A {}", triple(a)));
    canvas.words(at(b) + dvec2(16.0, 18.0), &format!("B {}", triple(b)));
    canvas.words(at(c) + dvec2(50.0, -6.0), &format!("C {}", triple(c)));
    canvas.text(at(a.lerp(b, 0.62)) + dvec2(0.0, 18.0), "e1", first);
    canvas.text(at(a.lerp(c, 0.45)) + dvec2(-14.0, -12.0), "e2", second);
    canvas.text(
        at(origin) + dvec2(0.0, -18.0),
        &format!("o {}", triple(origin)),
        warm,
    );
    canvas.text(
        at(origin + 0.5 * direction) + dvec2(56.0, -4.0),
        &format!("d {}", triple(direction)),
        warm,
    );
    canvas.text(at(hit) + dvec2(38.0, 12.0), &triple(hit), warm);
    let [t, u, v] = [found.t, found.u, found.v].map(number);
    canvas.words(
        [224.0, 315.0],
        &format!("o + {t} d  =  A + {u} e1 + {v} e2"),
    );
}

pub fn volume(canvas: &mut Canvas) {
    let flatter = RayAndTriangle {
        direction: vec3(1.0, 0.0, -0.25),
        ..EXAMPLE
    };
    for (pair, origin, unit, label_at, name) in [
        (
            EXAMPLE,
            dvec2(80.0, 135.0),
            40.0,
            [224.0, 172.0],
            "the example",
        ),
        (
            EXAMPLE.scaled(0.5),
            dvec2(58.0, 278.0),
            28.0,
            [105.0, 298.0],
            "half the size",
        ),
        (
            flatter,
            dvec2(225.0, 278.0),
            28.0,
            [325.0, 298.0],
            "a flatter ray",
        ),
    ] {
        let at = oblique(origin, unit);
        parallelepiped(canvas, &pair, at);
        let [a, b, c] = pair.corners;
        let base = number((b - a).cross(c - a).length());
        let height = number(-pair.direction.z);
        let det = number(pair.tested().1.det);
        let gap = if unit > 30.0 { ": " } else { "\n" };
        canvas.words(
            label_at,
            &format!("{name}{gap}base {base} × height {height} = {det}"),
        );
    }
    let RayAndTriangle {
        corners: [a, b, c],
        direction,
        ..
    } = EXAMPLE;
    let at = oblique(dvec2(80.0, 135.0), 40.0);
    let [first, second] = canvas.colours([0, 2]);
    canvas.text(at(a.midpoint(b)) + dvec2(0.0, 13.0), "e1", first);
    canvas.text(at(c) + dvec2(16.0, 12.0), "e2", second);
    canvas.text(
        at(a - 0.5 * direction) + dvec2(-20.0, 4.0),
        "−d",
        canvas.palette.course,
    );
}

/// The box whose edges are e1, e2 and −d.
fn parallelepiped(canvas: &mut Canvas, pair: &RayAndTriangle, at: impl Fn(Vec3) -> DVec2 + Copy) {
    let [a, b, c] = pair.corners;
    let base = [a, b, b + c - a, c];
    let lid = base.map(|corner| corner - pair.direction);
    canvas.shape(&base.map(at), canvas.palette.strip);
    canvas.fill(&[a, b, c].map(at), canvas.palette.rejected);
    for (place, (low, high)) in base.into_iter().zip(lid).enumerate() {
        let edges = [low, high, lid[(place + 1) % 4]];
        canvas.line(&edges.map(at), canvas.palette.subdued, 1.0);
    }
    let [first, second] = canvas.colours([0, 2]);
    for (end, colour) in [(b, first), (c, second), (lid[0], canvas.palette.course)] {
        canvas.arrow(at(a), at(end), colour);
    }
}

pub fn winding(canvas: &mut Canvas) {
    let [a, b, c] = EXAMPLE.corners;
    let [front, back] = [canvas.colours([0])[0], canvas.palette.course];
    canvas.words([224.0, 20.0], "seen from the ray's side");
    for (corners, left, colour, sense) in [
        ([a, b, c], 5.0, front, "counter-clockwise"),
        ([a, c, b], 225.0, back, "clockwise"),
    ] {
        let at = from_above(dvec2(left, 225.0), 38.0);
        let points = corners.map(at);
        let middle = points.iter().sum::<DVec2>() / 3.0;
        canvas.fill(&points, canvas.palette.strip);
        for (place, name) in ["A", "B", "C"].into_iter().enumerate() {
            canvas.arrow(points[place], points[(place + 1) % 3], colour);
            canvas.words(
                points[place] + 15.0 * (points[place] - middle).normalize(),
                name,
            );
        }
        let det = RayAndTriangle { corners, ..EXAMPLE }.tested().1.det;
        let side = if det > 0.0 { "front" } else { "back" };
        canvas.text(
            [left + 110.0, 268.0],
            &format!("{sense}\ndet = {}\nthe {side}", number(det)),
            colour,
        );
    }
}

const SMALL_SCALE: f32 = 5e-5;

pub fn degenerate(canvas: &mut Canvas) {
    let [a, b, _] = EXAMPLE.corners;
    let in_a_row = RayAndTriangle {
        corners: [a, b, a.midpoint(b)],
        ..EXAMPLE
    };
    let small = EXAMPLE.scaled(SMALL_SCALE);
    let shrunk = format!("small\nthe example × {}", number(SMALL_SCALE));
    for (pair, unit, left, heading) in [
        (in_a_row, 32.0, 10.0, "degenerate\nall in one line"),
        (small, 32.0 / f64::from(SMALL_SCALE), 234.0, &shrunk),
    ] {
        let at = from_above(dvec2(left, 205.0), unit);
        let middle = left + 100.0;
        canvas.words([middle, 20.0], heading);
        canvas.shape(&pair.corners.map(at), canvas.palette.strip);
        for (corner, name) in pair.corners.into_iter().zip(["A", "B", "C"]) {
            canvas.dot(at(corner), 3.0, canvas.palette.ink);
            canvas.words(
                at(corner) + dvec2(-10.0, if corner.y > 0.0 { 0.0 } else { 14.0 }),
                name,
            );
        }
        let [a, b, c] = pair.corners;
        let area = (b - a).cross(c - a).length() / 2.0;
        let (is_accepted, found) = pair.tested();
        canvas.words(
            [middle, 248.0],
            &format!("area = {}\ndet = {}", number(area), number(found.det)),
        );
        let is_right = is_accepted == (area > 0.0);
        let (verdict, colour) = match is_right {
            true => ("rightly", canvas.colours([2])[0]),
            false => ("wrongly", canvas.palette.course),
        };
        let epsilon = number(COURSE_EPSILON);
        canvas.text(
            [middle, 294.0],
            &format!("under {epsilon}, and so\n{verdict} rejected"),
            colour,
        );
    }
}
