// Shared by the kernels that compute one signed weight for each vertex, from the opposite edge.

bool signs_differ(vec3 weights) {
    return any(lessThan(weights, vec3(0.0))) && any(greaterThan(weights, vec3(0.0)));
}

// Zero is inside for both triangles on an edge, so that no ray slips between them.
uint check_weights(vec3 weights, inout Search x) {
    x.det = (weights.x + weights.y) + weights.z;
    if (!is_finite(x.det)) return NON_FINITE;
    if (x.det != 0.0) {
        x.u = divide(weights.y, x.det);
        x.v = divide(weights.z, x.det);
    }
    if (signs_differ(weights)) return EDGE;
    if (x.det == 0.0) return DETERMINANT;
    return CULL_BACK && x.det < 0.0 ? CULLED : ACCEPTED;
}
