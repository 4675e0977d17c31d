// Joins a ray's slices into the hit that one pass over all triangles would have found.

#include "loops/resume.glsl"

// Unlike the floats themselves, these tell subnormals apart on every device.
int rank_of(float t) {
    int bits = floatBitsToInt(t);
    return bits < 0 ? -(bits & 0x7fffffff) : bits;
}

bool beats(Hit hit, Hit best) {
    // A slice that no dispatch wrote spoils the answer, so that the host notices.
    if (hit.primitive == POISON || best.primitive == POISON) return hit.primitive == POISON;
    if (hit.primitive == MISS || best.primitive == MISS) return hit.primitive != MISS;
    if (SHADOW) return hit.primitive < best.primitive;
    if (hit.t != best.t) return hit.t < best.t;
    if (rank_of(hit.t) != rank_of(best.t)) return rank_of(hit.t) < rank_of(best.t);
    return hit.primitive > best.primitive;
}

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= control.ray_count) return;

    Hit best = NO_HIT;
    for (uint slice = 0u; slice < control.resumed_slices; slice++) {
        Hit hit = hits[hit_index(slice, number)];
        if (beats(hit, best)) best = hit;
    }
    hits[hit_index(0u, number)] = best;
}
