// Gives an edge or a vertex to just those triangles that one infinitely near ray passes through.
//
// That ray is moved a little along x, far less along y, and less again along z. Every triangle is
// asked about the same ray, so a shared edge counts once, and an outline twice or not at all.

// For a ray that meets the triangle. `is_on_edge` says which vertices have a weight of exactly 0.
bool exact_wins_ties(ExactPair pair, bvec3 is_on_edge, float det) {
    for (int vertex = 0; vertex < 3; vertex++) {
        // A step of the origin adds step · (edge × direction) to that weight × det.
        float gain = 0.0;
        for (int axis = 0; axis < 3 && is_on_edge[vertex] && gain == 0.0; axis++) {
            // One component of that is the determinant of the flattened edge and a step of 1 along the axis.
            bvec3 is_axis = equal(ivec3(axis), ivec3(0, 1, 2));
            ExactPair edge = ExactPair(pair.origin, pair.direction, mix(pair.b, vec3(0.0), is_axis),
                                       mix(pair.c, vec3(0.0), is_axis), mix(pair.b, vec3(1.0), is_axis));
            gain = exact_wide_sum(edge, false, -1, 0).value;
        }
        if (gain * det < 0.0) return false;
        pair = ExactPair(pair.origin, pair.direction, pair.b, pair.c, pair.a);
    }
    return true;
}
