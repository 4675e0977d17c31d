// How a search carries on from one dispatch to the next.

// Slice 0 of a ray's hits is its answer. Further slices wait behind all answers to be merged.
uint hit_index(uint slice, uint ray) {
    return slice == 0u ? control.first_ray + ray
                       : FIRST_PARTIAL_HIT + (slice - 1u) * control.ray_count + ray;
}

Search resume(uint slice, uint number, Ray ray) {
    Search x = begin_search(ray);
    if (slice < control.resumed_slices && hits[hit_index(slice, number)].primitive != MISS) {
        x.best = hits[hit_index(slice, number)];
        if (COUNTING) x.best.t = ray.t_max;
    }
    return x;
}

void suspend(uint slice, uint number, Hit best) {
    if (COUNTING) best.t = 0.0;
    hits[hit_index(slice, number)] = best.primitive == MISS ? NO_HIT : best;
}

// Some versions of lavapipe silently end every loop after 65,535 iterations in an invocation. From
// then on a loop runs only once, which this one, of two to three turns, notices.
void check_loops_ran() {
    if (!WATCH_LOOPS) return;
    uint turns = 0u;
    for (uint bits = 5u | (control.ray_count & 2u); bits != 0u; bits &= bits - 1u) turns++;
    if (turns < 2u) loops_were_cut = 1u;
}

// The last thing that an invocation does.
void sign_off() {
#ifdef COUNTS_EXACT_STEPS
    if (exact_steps != 0u && atomicAdd(step_count[0], exact_steps) > ~exact_steps) atomicAdd(step_count[1], 1u);
#endif
    check_loops_ran();
}
