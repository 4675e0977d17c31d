// Joins a ray's slices into the hit that one pass over all triangles would have found.

#include "loops/resume.glsl"

Hit merged(Hit hit, Hit best) {
    // A slice that no dispatch wrote spoils the answer, so that the host notices.
    if (hit.primitive == POISON || best.primitive == POISON) return hit.primitive == POISON ? hit : best;
    if (hit.primitive == MISS || best.primitive == MISS) return hit.primitive == MISS ? best : hit;
    return joined(hit, best);
}

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= control.ray_count) return;

    Hit best = NO_HIT;
    for (uint slice = 0u; slice < control.resumed_slices; slice++) {
        best = merged(hits[hit_index(slice, number)], best);
    }
    hits[hit_index(0u, number)] = best;
}
