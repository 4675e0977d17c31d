// Fits a user's function into the loops. offered.glsl holds what it may use.

// The user's file, and `raygauge_call`, which calls its function. The host writes this part.
#include "user's section"

struct Record { vec3 a; vec3 b; vec3 c; };
struct Setup { uint unused; };

Record prepare(vec3 a, vec3 b, vec3 c) {
    return Record(a, b, c);
}

Setup set_up(Ray ray) {
    return Setup(0u);
}

uint test(Record r, Setup setup, Ray ray, inout Search x) {
    named_cause = UNNAMED;
    // Weights that the function never sets keep this value, and the host does not judge them.
    const float unset = -3.4028234e38;
    float u = unset, v = unset;
    bool is_hit = raygauge_call(ray.origin, ray.direction, ray.t_min, x.best.t, r.a, r.b, r.c, x.t, u, v);
    if (u != unset) x.u = u;
    if (v != unset) x.v = v;
    if (!is_hit) return named_cause;

    // Not keep_if_in_interval: the interval is the function's own business, and so are its mistakes.
    keep(Hit(x.primitive, x.t, u, v), x);
    return ACCEPTED;
}
