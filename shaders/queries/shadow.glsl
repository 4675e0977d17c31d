// Whether anything is in the way. The search ends at the first blocker.

void keep(Hit hit, inout Search x) {
    x.best = hit;
}

bool is_done(Search x) {
    return x.best.primitive != MISS;
}

// The answer for two slices of the triangles together, when each has a hit.
Hit joined(Hit one, Hit other) {
    return one.primitive < other.primitive ? one : other;
}
