// The course's four steps in f64, on the same f32 vertices and rays. The results are rounded to
// f32 before t is compared with the interval, so that ties fall as they do for every kernel.

struct Record { dvec3 a; dvec3 e1; dvec3 e2; };
struct Setup { dvec3 origin; dvec3 direction; };

Record prepare(vec3 a, vec3 b, vec3 c) {
    return Record(dvec3(a), dvec3(b) - dvec3(a), dvec3(c) - dvec3(a));
}

Setup set_up(Ray ray) {
    return Setup(dvec3(ray.origin), dvec3(ray.direction));
}

// Products of three f32 values neither overflow nor vanish in f64, so only t can be non-finite.
uint test(Record r, Setup wide, Ray ray, inout Search x) {
    dvec3 p = cross(wide.direction, r.e2);
    double det = dot(r.e1, p);
    x.det = float(det);
    if (abs(det) < double(control.epsilon) || det == 0.0) return DETERMINANT;
    if (CULL_BACK && det < 0.0) return CULLED;

    double inv = 1.0 / det;
    dvec3 s = wide.origin - r.a;
    double u = dot(s, p) * inv;
    x.u = float(u);
    if (u < 0.0 || u > 1.0) return EDGE;

    dvec3 q = cross(s, r.e1);
    double v = dot(wide.direction, q) * inv;
    x.v = float(v);
    if (v < 0.0 || u + v > 1.0) return EDGE;

    x.t = float(dot(r.e2, q) * inv);
    return keep_if_in_interval(ray, x);
}
