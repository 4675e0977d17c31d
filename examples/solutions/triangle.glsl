// A solution to examples/homework/triangle.glsl.

Hit intersectTriangle(Ray ray, vec3 a, vec3 b, vec3 c, float tMin, float tMax) {
    // 1. The determinant is positive when the ray sees the front.
    vec3 e1 = b - a, e2 = c - a;
    vec3 p = cross(ray.direction, e2);
    float det = dot(e1, p);
    if (abs(det) < 1e-7) return noHit();

    // 2. The weights of b and c. What is left of 1 is the weight of a.
    vec3 s = ray.origin - a;
    float u = dot(s, p) / det;
    if (u < 0.0 || u > 1.0) return noHit();
    vec3 q = cross(s, e1);
    float v = dot(ray.direction, q) / det;
    if (v < 0.0 || u + v > 1.0) return noHit();

    // 3. The distance.
    float t = dot(e2, q) / det;
    if (t < tMin || t > tMax) return noHit();

    // 4. The record.
    vec3 outward = normalize(cross(e1, e2));
    Hit hit = noHit();
    hit.found = true;
    hit.t = t;
    hit.position = ray.origin + t * ray.direction;
    hit.normal = det > 0.0 ? outward : -outward;
    hit.barycentric = vec3(1.0 - u - v, u, v);
    return hit;
}
