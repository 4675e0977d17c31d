// Homework: write the ray-triangle test. As it stands, every ray misses.
//
// You have ray.origin and ray.direction, and triangle.a, .b, .c and .material.
// The direction may have any length. For a vector v, both v.x and v[0] work.
// The helpers are subtract(a, b), cross(a, b), dot(a, b), normalise(v)
// and pointOnRay(ray, t).
//
// Return null for a miss. For a hit with tMin <= t <= tMax, return
//   makeHitRecord(ray, t, position, outwardNormal, material, [alpha, beta, gamma])
// where position = alpha a + beta b + gamma c, and the normal has length 1.
// Both sides of the triangle can be hit, and so can its edges.

function hitTriangle(ray, triangle, tMin, tMax) {
  // 1. Compute the determinant. If its size is under 1e-7, the ray is parallel.

  // 2. Compute the weights, and reject a point outside the triangle.

  // 3. Compute t, and reject it if it is outside the interval.

  // 4. Return the record of the hit.

  return null;
}
