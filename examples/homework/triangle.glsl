// Homework: write the ray-triangle test. As it stands, every ray misses.
//
//     raygauge grade --kernel triangle.glsl --epsilon 0
//
// Return true if the ray hits the triangle with ray.t_min <= t <= ray.t_max. Then set t, u and v so that
//
//     ray.origin + t * ray.direction == (1 - u - v) * a + u * b + v * c
//
// The direction may have any length. Edges count as part of the triangle. If CULL_BACK is true, a ray
// that sees the vertices clockwise must miss. `epsilon` holds the value of --epsilon.

bool intersect(Ray ray, vec3 a, vec3 b, vec3 c, out float t, out float u, out float v) {
    // 1. Compute the determinant, and reject a ray that is parallel to the triangle.

    // 2. Compute u, and reject it if it cannot be the weight of b.

    // 3. Compute v, and reject it if the weight of c or of a would be negative.

    // 4. Compute t, and reject it if it is outside the ray's interval.

    return false;
}
