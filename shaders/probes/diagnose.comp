// Tests one pair alone, and reports what the test computed and why it rejected.

#include "analytic.glsl"
#include "probes/question.glsl"

// A value that the test never reached keeps these bits, which no arithmetic produces.
Search unreached(Ray ray) {
    Search x = begin_search(ray);
    x.det = x.u = x.v = x.t = uintBitsToFloat(UNREACHED);
    return x;
}

vec3 box_entries = vec3(uintBitsToFloat(UNREACHED)), box_exits = box_entries;

void report(uint cause, Search x) {
    write_answer(3u, 0u, vec3(x.det, x.u, x.v), floatBitsToUint(x.t));
    write_answer(3u, 1u, box_entries, 0u);
    write_answer(3u, 2u, box_exits, cause);
}

void answer_sphere(Sphere sphere, Ray ray, Hit hit) {
    Search x = unreached(ray);
    uint cause = intersect_sphere(sphere, ray, x);
    x.u = x.v = uintBitsToFloat(UNREACHED);
    report(cause, x);
}

void answer_plane(Plane plane, Ray ray, Hit hit) {
    Search x = unreached(ray);
    uint cause = intersect_plane(plane, ray, x);
    x.u = x.v = uintBitsToFloat(UNREACHED);
    report(cause, x);
}

void answer_triangle(Triangle triangle, Ray ray, Hit hit) {
    Search x = unreached(ray);
#ifdef HAS_BOX_TEST
    vec3 low, high;
    box_around(triangle, low, high);
    box_spans(box_ray_of(ray), low, high, box_entries, box_exits);
    if (!meets_box(box_ray_of(ray), low, high)) {
        report(BOX, x);
        return;
    }
#endif
    Record record = prepare(corner(triangle, 0), corner(triangle, 1), corner(triangle, 2));
    uint cause = test(record, set_up(ray), ray, x);
    report(cause, x);
}
