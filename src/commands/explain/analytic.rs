//! Why the test of a sphere or a plane goes wrong: which of its subtractions lost its digits.

use glam::DVec3;

use super::digits;
use crate::geometry::ray::Ray;
use crate::geometry::scene::{Plane, Primitive, Sphere};

/// A difference that is this many times smaller than its terms has lost a digit.
const CANCELLED: f64 = 10.0;
const ONLY_ROUNDS: &str = "No digits cancel, but each step rounds. That is enough where a hit is very \
    near an end of the interval, or another hit.";

/// The value that a test decides by, and that it reports in place of a determinant.
pub fn deciding_value(ray: &Ray, primitive: &Primitive) -> Option<(&'static str, f64)> {
    match primitive {
        Primitive::Sphere(sphere) => {
            let Quadratic { a, b, c, .. } = Quadratic::of(ray, sphere);
            Some(("discriminant", b * b - a * c))
        }
        Primitive::Plane(plane) => {
            Some(("n · d", plane.normal.as_dvec3().dot(ray.direction.into())))
        }
        Primitive::Triangle(_) => None,
    }
}

/// `None` for a triangle.
pub fn cancellation(ray: &Ray, primitive: &Primitive) -> Option<String> {
    match primitive {
        Primitive::Sphere(sphere) => Some(of_sphere(&Quadratic::of(ray, sphere))),
        Primitive::Plane(plane) => Some(of_plane(ray, plane)),
        Primitive::Triangle(_) => None,
    }
}

/// a t² − 2 b t + c = 0, as in `shaders/analytic.glsl`.
struct Quadratic {
    a: f64,
    b: f64,
    c: f64,
    radius_squared: f64,
}

impl Quadratic {
    fn of(ray: &Ray, sphere: &Sphere) -> Self {
        let to_centre = sphere.centre.as_dvec3() - ray.origin.as_dvec3();
        let direction = ray.direction.as_dvec3();
        let radius_squared = f64::from(sphere.radius).powi(2);
        Self {
            a: direction.length_squared(),
            b: to_centre.dot(direction),
            c: to_centre.length_squared() - radius_squared,
            radius_squared,
        }
    }
}

/// How many times smaller a difference is than its terms.
fn shrinkage([first, second]: [f64; 2]) -> f64 {
    first.abs().max(second.abs()) / (first - second).abs()
}

fn difference([first, second]: [f64; 2]) -> String {
    format!("{} − {}", digits(first), digits(second))
}

fn of_sphere(
    &Quadratic {
        a,
        b,
        c,
        radius_squared,
    }: &Quadratic,
) -> String {
    let in_c = [c + radius_squared, radius_squared];
    let in_discriminant = [b * b, a * c];
    let largest = (a * in_c[0]).max(in_c[0]).max(a * radius_squared).max(a);
    if largest > f32::MAX.into() {
        "The sphere's test squares the distance to its centre, and that overflowed f32.".into()
    } else if (a * in_c[0]).min(in_c[0]) < f32::MIN_POSITIVE.into() {
        "The sphere's test squares the distance to its centre, and that is too small for f32."
            .into()
    } else if shrinkage(in_c).max(shrinkage(in_discriminant)) < CANCELLED {
        format!("The sphere's t is a root of a t² − 2 b t + c = 0. {ONLY_ROUNDS}")
    } else if shrinkage(in_c) > shrinkage(in_discriminant) {
        format!(
            "The ray starts close to the sphere's surface, for its radius. So c = |centre − origin|² − radius² \
             is {}, whose leading digits cancel. f32 has only about seven.",
            difference(in_c)
        )
    } else {
        format!(
            "The sphere is small for its distance, or the ray grazes it. So the discriminant b² − a c is {}, \
             whose leading digits cancel. f32 has only about seven.",
            difference(in_discriminant)
        )
    }
}

/// The one plane that a scene can have is level, so its dot products have nothing to cancel.
fn of_plane(ray: &Ray, plane: &Plane) -> String {
    let to_plane = plane.point.as_dvec3() - ray.origin.as_dvec3();
    let along_normal = |vector: DVec3| vector.dot(plane.normal.into());
    let [height, slope] = [to_plane, ray.direction.into()].map(along_normal);
    let values = [to_plane.abs().max_element(), slope, height / slope];
    let why = match values
        .iter()
        .all(|&value| value == 0.0 || (value as f32).is_normal())
    {
        true => ONLY_ROUNDS,
        false => "A value in it is too large or too small for f32.",
    };
    format!(
        "A plane's t is (point − origin) · n over n · d, which here is {} over {}. {why}",
        digits(height),
        digits(slope)
    )
}
