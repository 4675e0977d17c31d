// The same kernel in WGSL. naga translates it, and raygauge takes the result as it is.
//
//     naga course.wgsl course.comp --profile core450
//     raygauge grade --kernel course.comp

struct Ray { origin: vec3f, direction: vec3f }
struct Hit { found: bool, t: f32, position: vec3f, normal: vec3f, barycentric: vec3f }

fn intersectTriangle(ray: Ray, a: vec3f, b: vec3f, c: vec3f, tMin: f32, tMax: f32) -> Hit {
    let e1 = b - a;
    let e2 = c - a;
    let p = cross(ray.direction, e2);
    let det = dot(e1, p);
    if abs(det) < 1e-7 { return Hit(); }

    let inv = 1.0 / det;
    let s = ray.origin - a;
    let u = dot(s, p) * inv;
    if u < 0.0 || u > 1.0 { return Hit(); }

    let q = cross(s, e1);
    let v = dot(ray.direction, q) * inv;
    if v < 0.0 || u + v > 1.0 { return Hit(); }

    let t = dot(e2, q) * inv;
    if t < tMin || t > tMax { return Hit(); }
    let outward = normalize(cross(e1, e2));
    let normal = select(-outward, outward, det > 0.0);
    return Hit(true, t, ray.origin + t * ray.direction, normal, vec3f(1.0 - u - v, u, v));
}

// naga keeps only what an entry point calls. raygauge never runs this one.
@compute @workgroup_size(1)
fn main() {
    _ = intersectTriangle(Ray(), vec3f(), vec3f(), vec3f(), 0.0, 0.0);
}
