// Fits the test of shaders/exact into the loops, and counts the pairs that its filter cannot reject.

#include "intersect.glsl"

#define COUNTS_EXACT_STEPS
#define HAS_SLOW_TEST
uint exact_steps = 0u;
// A loop that sifts has already put each pair through the filter.
bool is_sifting = false;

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
    if (!is_sifting && exact_clearly_misses(exact_view(pair))) return EDGE;

    exact_steps++;
    // A count needs no t, so most crossings need no exact step.
    if (COUNTING && !is_sifting && exact_surely_hits(exact_view(pair), ray.t_min, ray.t_max, CULL_BACK)) {
        keep(NO_HIT, x);
        return ACCEPTED;
    }
    ExactCrossing crossing;
    uint outcome = exact_step(pair, ray.t_min, ray.t_max, CULL_BACK, crossing);
    if (outcome == EXACT_EDGE_ON) return DETERMINANT;
    if (outcome == EXACT_BACK_FACE) return CULLED;
    if (outcome == EXACT_OUTSIDE) return EDGE;
    x.u = divide(crossing.weights.x, crossing.whole);
    x.v = divide(crossing.weights.y, crossing.whole);
    if (outcome != EXACT_HIT) return INTERVAL;
    if (COUNTING && !exact_wins_ties(pair, crossing.is_on_edge, crossing.whole)) return EDGE;

    // Rounding keeps order, so the least rounded t is that of the closest hit.
    x.t = crossing.t;
    if (exact_rank(x.t) > exact_rank(x.best.t)) return INTERVAL;
    keep(Hit(x.primitive, x.t, x.u, x.v), x);
    return ACCEPTED;
}

// Whether some pairs that the filter has passed, and whose t is at least `least`, must still be tested.
// They are counted either here or there.
bool may_win(float least, float limit, uint pairs) {
    if (least > limit) exact_steps += pairs;
    return least <= limit;
}

// Whether the pair must be tested, and if so, lowers `least` to the least t that it can have. If it
// is surely a hit, no t beyond its own matters any more, so it lowers `best.t` too. A count takes it at once.
bool sift(Record r, Ray ray, inout Hit best, inout float least) {
    is_sifting = true;
    ExactView view = exact_view(ExactPair(ray.origin, ray.direction, r.a, r.b, r.c));
    if (exact_clearly_misses(view)) return false;
    vec2 span = exact_span(view);
    bool is_counted = COUNTING && exact_surely_hits(view, ray.t_min, ray.t_max, CULL_BACK);
    if (is_counted) best.primitive = one_more(best.primitive);
    if (is_counted || span.y < ray.t_min || span.x > best.t) {
        exact_steps++;
        return false;
    }
    least = min(least, span.x);
    // A `min` could take a subnormal limit for zero.
    bool is_nearer = !COUNTING && span.x > ray.t_min && exact_rank(span.y) < exact_rank(best.t);
    if (is_nearer && exact_clearly_crosses(view, CULL_BACK)) best.t = span.y;
    return true;
}
