// The closest hit. Of equal distances, the last one wins.

void keep(Hit hit, inout Search x) {
    x.best = hit;
}

bool is_done(Search x) {
    return false;
}

// Unlike the floats themselves, these tell subnormals apart on every device.
int rank_of_distance(float t) {
    int bits = floatBitsToInt(t);
    return bits < 0 ? -(bits & 0x7fffffff) : bits;
}

// The answer for two slices of the triangles together, when each has a hit.
Hit joined(Hit one, Hit other) {
    if (one.t != other.t) return one.t < other.t ? one : other;
    int order = rank_of_distance(one.t), other_order = rank_of_distance(other.t);
    if (order != other_order) return order < other_order ? one : other;
    return one.primitive > other.primitive ? one : other;
}
