// Joins a ray's slices into the hit that one pass over all triangles would have found.

#include "loops/resume.glsl"

bool beats(Hit hit, Hit best) {
    // A slice that no dispatch wrote spoils the answer, so that the host notices.
    if (hit.primitive == POISON || best.primitive == POISON) return hit.primitive == POISON;
    if (hit.primitive == MISS || best.primitive == MISS) return hit.primitive != MISS;
    if (SHADOW) return hit.primitive < best.primitive;
    return hit.t < best.t || (hit.t == best.t && hit.primitive > best.primitive);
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
