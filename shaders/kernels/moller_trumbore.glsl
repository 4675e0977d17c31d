// The course's test: Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection", 1997.
// It solves origin + t d = A + u e1 + v e2 by Cramer's rule.
//
// We depart from the course twice, which matters only at epsilon 0 or at overflow: det = 0 is
// rejected, and so is any value that is not finite.

// Infinity and NaN make every later comparison meaningless, so they are the cause of any rejection.
uint because(uint cause, bool all_finite) {
    return all_finite ? cause : NON_FINITE;
}

uint moller_trumbore(vec3 a, vec3 e1, vec3 e2, Ray ray, float epsilon, inout Search x) {
    // 1. The determinant is 2 × area × |d| × cos θ, so this threshold is also a test of size.
    vec3 p = cross(ray.direction, e2);
    x.det = dot(e1, p);
    bool finite = is_finite(x.det);
    if (abs(x.det) < epsilon || x.det == 0.0) return because(DETERMINANT, finite);
    if (CULL_BACK && x.det < 0.0) return because(CULLED, finite);

    // 2. The weight of B.
    float inv = divide(1.0, x.det);
    vec3 s = ray.origin - a;
    x.u = dot(s, p) * inv;
    if (x.u < 0.0 || x.u > 1.0) return because(EDGE, finite && is_finite(x.u));

    // 3. The weight of C. What is left of 1 is the weight of A.
    vec3 q = cross(s, e1);
    x.v = dot(ray.direction, q) * inv;
    finite = finite && is_finite(x.u) && is_finite(x.v);
    if (x.v < 0.0 || x.u + x.v > 1.0) return because(EDGE, finite);
    if (!finite) return NON_FINITE;

    // 4. The distance.
    x.t = dot(e2, q) * inv;
    return keep_if_in_interval(ray, x);
}
