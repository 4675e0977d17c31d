// A kernel in the course's form. raygauge supplies Ray, Hit and noHit.
//
//     raygauge grade --kernel course.glsl
//     raygauge grade --battery course --kernel course.glsl

Hit intersectTriangle(Ray ray, vec3 a, vec3 b, vec3 c, float tMin, float tMax) {
    vec3 e1 = b - a, e2 = c - a;
    vec3 p = cross(ray.direction, e2);
    float det = dot(e1, p);
    if (abs(det) < 1e-7) return noHit();

    float inv = 1.0 / det;
    vec3 s = ray.origin - a;
    float u = dot(s, p) * inv;
    if (u < 0.0 || u > 1.0) return noHit();

    vec3 q = cross(s, e1);
    float v = dot(ray.direction, q) * inv;
    if (v < 0.0 || u + v > 1.0) return noHit();

    float t = dot(e2, q) * inv;
    if (t < tMin || t > tMax) return noHit();

    Hit hit;
    hit.found = true;
    hit.t = t;
    hit.position = ray.origin + t * ray.direction;
    vec3 outward = normalize(cross(e1, e2));
    hit.normal = dot(ray.direction, outward) < 0.0 ? outward : -outward;
    hit.barycentric = vec3(1.0 - u - v, u, v);
    return hit;
}
