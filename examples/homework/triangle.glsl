// Homework: write the ray-triangle test. As it stands, every ray misses.
//
// You have ray.origin and ray.direction. The direction may have any length.
// Return noHit() for a miss. For a hit with tMin <= t <= tMax, return a Hit with
//   found        true
//   t            so that position = ray.origin + t * ray.direction
//   position     the point that is hit
//   normal       of length 1, and turned to face the ray
//   barycentric  the weights of a, b and c, which mix them to the position
// Both sides of the triangle can be hit, and so can its edges.

Hit intersectTriangle(Ray ray, vec3 a, vec3 b, vec3 c, float tMin, float tMax) {
    // 1. Compute the determinant. If its size is under 1e-7, the ray is parallel.

    // 2. Compute the weights, and reject a point outside the triangle.

    // 3. Compute t, and reject it if it is outside the interval.

    // 4. Fill in the record of the hit, and return it.

    return noHit();
}
