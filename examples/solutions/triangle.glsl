// A solution to examples/homework/triangle.glsl.

bool intersect(Ray ray, vec3 a, vec3 b, vec3 c, out float t, out float u, out float v) {
    // 1. The determinant is positive when the ray sees the front.
    vec3 e1 = b - a, e2 = c - a;
    vec3 p = cross(ray.direction, e2);
    float det = dot(e1, p);
    if (det == 0.0 || (CULL_BACK ? det : abs(det)) < epsilon) return false;

    // 2. The weight of b.
    vec3 s = ray.origin - a;
    u = dot(s, p) / det;
    if (u < 0.0 || u > 1.0) return false;

    // 3. The weight of c. What is left of 1 is the weight of a.
    vec3 q = cross(s, e1);
    v = dot(ray.direction, q) / det;
    if (v < 0.0 || u + v > 1.0) return false;

    // 4. The distance.
    t = dot(e2, q) / det;
    return t >= ray.t_min && t <= ray.t_max;
}
