// Fits the test of shaders/exact into the loops, and counts the pairs that need its exact step.

#include "intersect.glsl"

#define COUNTS_EXACT_STEPS
uint exact_steps = 0u;

struct Record { vec3 a; vec3 b; vec3 c; };
struct Setup { uint unused; };

Record prepare(vec3 a, vec3 b, vec3 c) {
    return Record(a, b, c);
}

Setup set_up(Ray ray) {
    return Setup(0u);
}

uint test(Record r, Setup setup, Ray ray, inout Search x) {
    ExactPair pair = ExactPair(ray.origin, ray.direction, r.a, r.b, r.c);
    if (exact_clearly_misses(pair)) return EDGE;

    exact_steps++;
    ExactCrossing crossing;
    uint outcome = exact_step(pair, ray.t_min, ray.t_max, CULL_BACK, crossing);
    if (outcome == EXACT_EDGE_ON) return DETERMINANT;
    if (outcome == EXACT_BACK_FACE) return CULLED;
    if (outcome == EXACT_OUTSIDE) return EDGE;
    x.u = divide(crossing.weights.x, crossing.whole);
    x.v = divide(crossing.weights.y, crossing.whole);
    if (outcome != EXACT_HIT) return INTERVAL;

    // Rounding keeps order, so the least rounded t is that of the closest hit.
    x.t = crossing.t;
    if (exact_rank(x.t) > exact_rank(x.best.t)) return INTERVAL;
    keep(Hit(x.primitive, x.t, x.u, x.v), x);
    return ACCEPTED;
}
