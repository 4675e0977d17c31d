// The last step of every test. The query, from the folder `queries`, decides what becomes of a hit.
//
// A test keeps its own hit, and the cause that it returns is read only when diagnosing. A loop that
// branched on the returned value would be slower than the course's.

#include "query"

Search begin_search(Ray ray) {
    return Search(Hit(MISS, ray.t_max, 0.0, 0.0), MISS, 0.0, 0.0, 0.0, 0.0);
}

// The interval ends at the best distance so far, which counts too.
uint keep_if_in_interval(Ray ray, inout Search x) {
    if (!is_finite(x.t)) return NON_FINITE;
    if (x.t < ray.t_min || x.t > x.best.t) return INTERVAL;
    keep(Hit(x.primitive, x.t, x.u, x.v), x);
    return ACCEPTED;
}
