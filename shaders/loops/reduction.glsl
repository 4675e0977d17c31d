// The closest-hit reduction, and how it carries on from one dispatch to the next.

const Crossing UNTESTED = Crossing(0.0, 0.0, 0.0, 0.0);

// Slice 0 of a ray's hits is its answer. Further slices wait behind all answers to be merged.
uint hit_index(uint slice, uint ray) {
    return slice == 0u ? control.first_ray + ray
                       : FIRST_PARTIAL_HIT + (slice - 1u) * control.ray_count + ray;
}

// Loads a ray with the closest distance so far as its t_max.
void resume(uint slice, uint number, out Ray ray, out Hit best) {
    ray = rays[control.first_ray + number];
    best = slice < control.resumed_slices ? hits[hit_index(slice, number)] : NO_HIT;
    if (best.primitive != MISS) ray.t_max = best.t;
}

// A test accepts t = t_max, so of equal distances the one visited last wins.
void keep(uint primitive, Crossing x, inout Ray ray, inout Hit best) {
    best = Hit(primitive, x.t, x.u, x.v);
    ray.t_max = x.t;
}

bool is_blocked(Hit best) {
    return SHADOW && best.primitive != MISS;
}

// Some versions of lavapipe silently end every loop after 65,535 iterations in an invocation. From
// then on a loop runs only once, which this one, of two to three turns, notices.
void check_loops_ran() {
    if (!WATCH_LOOPS) return;
    uint turns = 0u;
    for (uint bits = 5u | (control.ray_count & 2u); bits != 0u; bits &= bits - 1u) turns++;
    if (turns < 2u) loops_were_cut = 1u;
}
