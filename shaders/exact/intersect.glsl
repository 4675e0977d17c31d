// A ray-triangle test with no wrong answer. docs/kernels.md explains it, and docs/proofs.md derives its bounds.
//
// The files of this folder need nothing else, so you can copy them into a renderer. They use f32
// and 32-bit integers only. A driver may fuse, reorder and flush subnormals as it likes.
// Every input must be finite, except t_min and t_max.

#include "numbers.glsl"
#include "filter.glsl"
#include "narrow.glsl"
#include "wide.glsl"
#include "rounding.glsl"
#include "ties.glsl"

const uint EXACT_HIT = 0u, EXACT_OUTSIDE = 1u, EXACT_EDGE_ON = 2u, EXACT_BACK_FACE = 3u, EXACT_NOT_IN_INTERVAL = 4u;

struct ExactCrossing {
    float t;       // the f32 nearest to the true distance
    vec2 weights;  // those of b and c, once they are divided by `whole`
    float whole;
    bvec3 is_on_edge;  // for each vertex, whether its weight is exactly 0
};

// An estimate of t is within this many f32 values of the true one.
const int EXACT_ESTIMATE_ERROR = 256;

// Corrects an estimate by its exact remainder, until it is known on which side of it the true t is.
ExactDistance exact_refine(ExactPair pair, ExactDigits narrow, ExactNumber det, ExactDistance t) {
    for (int turn = 0; turn < 2; turn++) {
        ExactNumber remainder;
        if (!exact_narrow_remainder(narrow, t, remainder)) remainder = exact_wide_remainder(pair, t);
        float excess = exact_shift(remainder.value / det.value, remainder.exponent - det.exponent - t.exponent);
        float step = round(excess);
        t.units += int(step);
        t.side = int(sign(excess - step));
        // After a step the side is certain only if what is left outweighs the error in `excess`.
        if (step == 0.0 || abs(excess - step) > 1.0 / 256.0) break;
    }
    return t;
}

// The whole test in exact arithmetic. Edges and the ends of the interval count as hits.
uint exact_step(ExactPair pair, float t_min, float t_max, bool cull_back, out ExactCrossing crossing) {
    crossing = ExactCrossing(0.0, vec2(0.0), 1.0, bvec3(false));

    // 1. Cramer's rule. Each product has the right sign, and is zero only if it truly is.
    ExactDigits narrow;
    ExactProducts products;
    if (!exact_narrow_products(pair, narrow, products)) products = exact_wide_products(pair);
    ExactNumber det = products.det;
    if (det.value == 0.0) return EXACT_EDGE_ON;
    if (cull_back && det.value < 0.0) return EXACT_BACK_FACE;

    // 2. The line crosses the triangle if no weight is negative.
    vec3 weights = vec3(products.a.value, products.b.value, products.c.value);
    if (any(lessThan(weights * det.value, vec3(0.0)))) return EXACT_OUTSIDE;
    crossing.weights = vec2(exact_shift(weights.y, products.b.exponent - det.exponent),
                            exact_shift(weights.z, products.c.exponent - det.exponent));
    crossing.whole = det.value;
    crossing.is_on_edge = equal(weights, vec3(0.0));

    // 3. The distance, which is refined only if it may be in the interval.
    int first = exact_rank(t_min), last = exact_rank(t_max);
    ExactDistance t = exact_estimate(products.t, det);
    int rough = exact_round(t).nearest;
    if (rough + EXACT_ESTIMATE_ERROR < first || rough - EXACT_ESTIMATE_ERROR > last) return EXACT_NOT_IN_INTERVAL;
    if (exact_is_near_f32(t)) t = exact_refine(pair, narrow, det, t);

    ExactRanks ranks = exact_round(t);
    if (ranks.below < first || ranks.above > last || abs(ranks.nearest) == EXACT_INFINITY) return EXACT_NOT_IN_INTERVAL;
    crossing.t = exact_of_rank(ranks.nearest);
    return EXACT_HIT;
}

// The hit point is origin + t × direction, and also (1 − u − v) a + u b + v c. The front is
// counter-clockwise. To find the closest hit, pass the closest t so far as t_max.
bool exact_intersect(vec3 origin, vec3 direction, float t_min, float t_max, vec3 a, vec3 b, vec3 c,
                     bool cull_back, out float t, out float u, out float v) {
    ExactPair pair = ExactPair(origin, direction, a, b, c);
    ExactView view = exact_view(pair);
    if (exact_clearly_misses(view)) return false;
    vec2 span = exact_span(view);
    if (span.y < t_min || span.x > t_max) return false;

    ExactCrossing crossing;
    if (exact_step(pair, t_min, t_max, cull_back, crossing) != EXACT_HIT) return false;
    t = crossing.t;
    u = crossing.weights.x / crossing.whole;
    v = crossing.weights.y / crossing.whole;
    return true;
}

// Whether this triangle adds one to the count of a ray's crossings. Unlike `exact_intersect`, it breaks
// ties at edges and vertices, so from inside a closed mesh the sum is always odd.
bool exact_crosses(vec3 origin, vec3 direction, float t_min, float t_max, vec3 a, vec3 b, vec3 c, bool cull_back) {
    ExactPair pair = ExactPair(origin, direction, a, b, c);
    ExactView view = exact_view(pair);
    if (exact_clearly_misses(view)) return false;
    if (exact_surely_hits(view, t_min, t_max, cull_back)) return true;

    ExactCrossing crossing;
    if (exact_step(pair, t_min, t_max, cull_back, crossing) != EXACT_HIT) return false;
    return exact_wins_ties(pair, crossing.is_on_edge, crossing.whole);
}
