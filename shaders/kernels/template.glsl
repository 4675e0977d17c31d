// A kernel of your own. Copy this file, change the function, and try it:
//
//     raygauge sweep --kernel lesson,my.glsl --rays random,edges
//
// Return true for a hit with ray.t_min <= t <= ray.t_max, and set t, u and v, where the hit point
// is (1 - u - v) a + u b + v c. If you never set u and v, only t is judged. The loops lower
// ray.t_max to the closest hit so far.
//
// You may use:
//   Ray              vec3 origin, vec3 direction (of any length), float t_min, float t_max
//   epsilon          the value of --epsilon
//   CULL_BACK        true under --cull back; the front is counter-clockwise
//   reject(CAUSE)    returns false, and names the cause for the results: DETERMINANT, EDGE,
//                    INTERVAL, NON_FINITE or CULLED. A plain `return false` works too.
//   is_finite(x)     unlike isnan and isinf, drivers cannot optimise it away
//   divide(a, b), square_root(x)    correctly rounded under --arithmetic strict
//
// Your own names never collide with these: declare a `Ray` or an `epsilon`, and it is yours.
// `#include "file.glsl"` finds a file beside this one. The course's form works too:
//
//     Hit intersectTriangle(Ray ray, vec3 a, vec3 b, vec3 c, float tMin, float tMax)
//
// As it stands this is the course's test, and it scores as `lesson` does.

bool intersect(Ray ray, vec3 a, vec3 b, vec3 c, out float t, out float u, out float v) {
    vec3 e1 = b - a, e2 = c - a;
    vec3 p = cross(ray.direction, e2);
    float det = dot(e1, p);
    if (!is_finite(det)) return reject(NON_FINITE);
    if (abs(det) < epsilon || det == 0.0) return reject(DETERMINANT);
    if (CULL_BACK && det < 0.0) return reject(CULLED);

    float inv = divide(1.0, det);
    vec3 s = ray.origin - a;
    u = dot(s, p) * inv;
    if (!is_finite(u)) return reject(NON_FINITE);
    if (u < 0.0 || u > 1.0) return reject(EDGE);

    vec3 q = cross(s, e1);
    v = dot(ray.direction, q) * inv;
    if (!is_finite(v)) return reject(NON_FINITE);
    if (v < 0.0 || u + v > 1.0) return reject(EDGE);

    t = dot(e2, q) * inv;
    if (!is_finite(t)) return reject(NON_FINITE);
    if (t < ray.t_min || t > ray.t_max) return reject(INTERVAL);
    return true;
}
