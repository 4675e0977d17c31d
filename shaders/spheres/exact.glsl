// Fits the tests of shaders/exact/spheres.glsl into the loops.

#include "spheres.glsl"

#define HAS_PLANE_TEST

// A t is correctly rounded, so one that lies a step beyond the best so far may still tie with it.
float latest_useful(Ray ray, Search x) {
    return exact_of_rank(min(exact_rank(ray.t_max), exact_rank(x.best.t) + 1));
}

uint keep_unless_hidden(inout Search x) {
    if (exact_rank(x.t) > exact_rank(x.best.t)) return INTERVAL;
    keep(Hit(x.primitive, x.t, 0.0, 0.0), x);
    return ACCEPTED;
}

uint intersect_sphere(Sphere sphere, Ray ray, inout Search x) {
    ExactSurface surface = ExactSurface(ray.origin, ray.direction, sphere.centre, ray.direction, sphere.radius);
    if (!exact_line_meets_sphere(surface)) return EDGE;

    uint cause = INTERVAL;
    for (int root = EXACT_NEAR; root >= EXACT_FAR && (COUNTING || cause != ACCEPTED); root += EXACT_FAR - EXACT_NEAR) {
        float t;
        if (!exact_find_root(surface, root, ray.t_min, latest_useful(ray, x), t)) continue;
        x.t = t;
        cause = keep_unless_hidden(x);
    }
    return cause;
}

uint intersect_plane(Plane plane, Ray ray, inout Search x) {
    float t;
    if (!exact_intersect_plane(ray.origin, ray.direction, ray.t_min, latest_useful(ray, x), plane.point, plane.normal, t)) {
        return INTERVAL;
    }
    x.t = t;
    return keep_unless_hidden(x);
}
