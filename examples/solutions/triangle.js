// A solution to examples/homework/triangle.js.

function hitTriangle(ray, triangle, tMin, tMax) {
  // 1. The determinant is positive when the ray sees the front.
  const e1 = subtract(triangle.b, triangle.a);
  const e2 = subtract(triangle.c, triangle.a);
  const p = cross(ray.direction, e2);
  const det = dot(e1, p);
  if (Math.abs(det) < 1e-7) return null;

  // 2. The weights of b and c. What is left of 1 is the weight of a.
  const s = subtract(ray.origin, triangle.a);
  const u = dot(s, p) / det;
  if (u < 0 || u > 1) return null;
  const q = cross(s, e1);
  const v = dot(ray.direction, q) / det;
  if (v < 0 || u + v > 1) return null;

  // 3. The distance.
  const t = dot(e2, q) / det;
  if (t < tMin || t > tMax) return null;

  // 4. makeHitRecord turns the normal to face the ray.
  const outward = normalise(cross(e1, e2));
  return makeHitRecord(ray, t, pointOnRay(ray, t), outward, triangle.material, [1 - u - v, u, v]);
}
