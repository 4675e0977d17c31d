// The closest-hit reduction, which is the last step of every test.
//
// A test keeps its own hit, and the cause that it returns is read only when diagnosing. A loop that
// branched on the returned value would be slower than the course's.

Search begin_search(Ray ray) {
    return Search(Hit(MISS, ray.t_max, 0.0, 0.0), MISS, 0.0, 0.0, 0.0, 0.0);
}

// The closest distance so far is t_max. It counts too, so of equal distances the last one wins.
uint keep_if_closest(Ray ray, inout Search x) {
    if (!is_finite(x.t)) return NON_FINITE;
    if (x.t < ray.t_min || x.t > x.best.t) return INTERVAL;
    x.best = Hit(x.primitive, x.t, x.u, x.v);
    return ACCEPTED;
}

// A shadow ray is done at its first hit.
bool is_blocked(Search x) {
    return SHADOW && x.best.primitive != MISS;
}
