// Fits a user's `intersect` function into the loops. template.glsl describes what it may use.

#define epsilon control.epsilon
// An `out` that is never set holds garbage, which would be judged as a wrong u or v.
#define out inout

uint named_cause;

bool reject(uint cause) {
    named_cause = cause;
    return false;
}

#include "user's file"

#undef epsilon
#undef out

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
    ray.t_max = x.best.t;
    if (!intersect(ray, r.a, r.b, r.c, x.t, x.u, x.v)) return named_cause;

    // Not keep_if_closest: the interval is the function's own business, and so are its mistakes.
    x.best = Hit(x.primitive, x.t, x.u, x.v);
    return ACCEPTED;
}

// Nothing is known about what the function rejects.
float pretest(Record r, Setup setup, Ray ray) {
    return 1.0;
}
