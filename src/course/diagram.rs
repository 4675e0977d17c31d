//! Draws a case: the ray at its triangle, and below that the values of t in a row.

use glam::{DVec2, DVec3};
use itertools::Itertools;
use maud::{Markup, html};

use super::case::Case;

const WIDTH: f64 = 340.0;
/// Of the part that shows the triangle.
const HEIGHT: f64 = 210.0;
const MARGIN: f64 = 26.0;

pub fn diagram(case: &Case) -> Markup {
    html! {
        svg.diagram viewBox={ "0 0 " (WIDTH) " " (HEIGHT + 75.0) } role="img" aria-label=(case.story) {
            (in_space(case))
            g transform={ "translate(0 " (HEIGHT + 35.0) ")" } { (along_ray(case)) }
        }
    }
}

fn line(class: &str, [from, to]: [DVec2; 2]) -> Markup {
    html! { path class=(class) d=(format!("M{:.1} {:.1}L{:.1} {:.1}", from.x, from.y, to.x, to.y)) {} }
}

fn label(class: &str, at: DVec2, text: &str) -> Markup {
    html! { text class=(class) x=(format!("{:.1}", at.x)) y=(format!("{:.1}", at.y + 4.0)) { (text) } }
}

fn dot(class: &str, at: DVec2, radius: u8) -> Markup {
    html! { circle class=(class) cx=(format!("{:.1}", at.x)) cy=(format!("{:.1}", at.y)) r=(radius) {} }
}

fn in_space(case: &Case) -> Markup {
    let Case { ray, corners, .. } = case;
    let [a, b, c] = *corners;
    let centre = (a + b + c) / 3.0;
    let heading = ray.direction.normalize();
    let nearest = (centre - ray.origin).dot(ray.direction) / ray.direction.length_squared();
    // Rounding can leave the corners and the origin at one point.
    let least_size = f64::from(f32::EPSILON) * ray.origin.length() + f64::from(f32::MIN_POSITIVE);
    let size = [
        a - b,
        b - c,
        c - a,
        ray.origin + nearest * ray.direction - centre,
    ]
    .map(DVec3::length)
    .into_iter()
    .fold(least_size, f64::max);
    let step = size / ray.direction.length();
    let is_in_view = |t: &f64| (t - nearest).abs() <= 3.0 * step;
    let crossing = case.crossing.map(|at| at.t).filter(is_in_view);
    let reported = Some(case.reply.t.into()).filter(|t| case.reply.found() && is_in_view(t));
    let middle = crossing.unwrap_or(nearest);
    let ends = [middle - 0.9 * step, middle + 0.45 * step];

    // From the ray's side of the triangle and a little aside, so that neither is seen edge on.
    let normal = (b - a)
        .cross(c - a)
        .normalize_or(heading.any_orthonormal_vector());
    let normal = normal * -normal.dot(heading).signum();
    let aside = normal
        .cross(heading)
        .normalize_or(normal.any_orthonormal_vector());
    let eye = (0.7 * normal + 0.7 * aside).normalize();
    let right = normal.cross(eye).normalize();
    let down = right.cross(eye);
    let flat =
        |point: DVec3| DVec2::new((point - centre).dot(right), (point - centre).dot(down)) / size;
    let on_ray = |t: f64| ray.origin + t * ray.direction;
    let shown = Vec::from_iter(
        ends.into_iter()
            .chain(reported)
            .map(on_ray)
            .chain(*corners)
            .map(flat),
    );
    let [low, high] =
        [DVec2::min, DVec2::max].map(|pick| shown.iter().copied().fold(shown[0], pick));
    let frame = DVec2::new(WIDTH, HEIGHT);
    let zoom = ((frame - 2.0 * MARGIN) / (high - low)).min_element();
    let place = |point: DVec3| (flat(point) - (low + high) / 2.0) * zoom + frame / 2.0;

    let [start, end] = ends.map(|t| place(on_ray(t)));
    let forward = (end - start).normalize_or_zero();
    let goes_behind = crossing.unwrap_or(ends[1]);
    let stretch = |from: f64, to: f64| {
        let within = [from, to].map(|t| t.max(ray.t_min).min(ray.t_max));
        html! { @if within[0] < within[1] { (line("ray", within.map(|t| place(on_ray(t))))) } }
    };
    let outline = corners
        .map(place)
        .iter()
        .map(|at| format!("{:.1},{:.1}", at.x, at.y))
        .join(" ");
    html! {
        (line("beyond", [start, end]))
        (stretch(goes_behind, ends[1]))
        // It dims the part of the ray that is behind it.
        polygon points=(outline) {}
        @for (name, corner) in ["a", "b", "c"].into_iter().zip(corners.map(place)) {
            (label("", corner + 12.0 * (corner - place(centre)).normalize_or(DVec2::NEG_Y), name))
        }
        (stretch(ends[0], goes_behind))
        @for side in [-4.0, 4.0] { (line("ray", [end, end - 9.0 * forward + side * forward.perp()])) }
        (label("", start - 12.0 * forward, "ray"))
        @if let Some(t) = crossing { (dot("true", place(on_ray(t)), 4)) }
        @if let Some(t) = reported { (dot("given", place(on_ray(t)), 8)) }
    }
}

/// Its labels are also the key to the two marks.
fn along_ray(case: &Case) -> Markup {
    let Case { ray, reply, .. } = case;
    let crossing = case.crossing.map(|at| at.t);
    let reported = Some(f64::from(reply.t)).filter(|t| reply.found() && t.is_finite());
    let t_max = Some(ray.t_max).filter(|&t| t < f32::MAX.into());
    let values = Vec::from_iter(
        [Some(0.0), Some(ray.t_min), t_max, crossing, reported]
            .into_iter()
            .flatten(),
    );
    let [low, high] = [f64::min, f64::max].map(|pick| values.iter().copied().fold(0.0, pick));
    let share = |t: f64| {
        if high > low {
            (t - low) / (high - low)
        } else {
            0.0
        }
    };
    let at = |t: f64, y: f64| DVec2::new(60.0 + (WIDTH - 120.0) * share(t), y);
    let tick = |t: f64, name: &str, y: f64| html! { (line("ray", [at(t, -6.0), at(t, 6.0)])) (label("", at(t, y), name)) };
    html! {
        (line("beyond", [DVec2::ZERO, DVec2::X * WIDTH]))
        (line("ray", [at(ray.t_min, 0.0), t_max.map_or(DVec2::X * WIDTH, |t| at(t, 0.0))]))
        (tick(ray.t_min, "tMin", 16.0))
        @if let Some(t) = t_max { (tick(t, "tMax", 16.0)) }
        @if let Some(t) = crossing { (dot("true", at(t, 0.0), 4)) (label("true", at(t, -18.0), "meets the plane")) }
        @if let Some(t) = reported { (dot("given", at(t, 0.0), 8)) (label("given", at(t, 31.0), "your hit")) }
    }
}
