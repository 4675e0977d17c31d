// The `exact` kernel as a renderer would use it: copy the folder shaders/exact, and include one file.

#include "../../shaders/exact/intersect.glsl"

bool intersect(Ray ray, vec3 a, vec3 b, vec3 c, out float t, out float u, out float v) {
    if (COUNTING) return exact_crosses(ray.origin, ray.direction, ray.t_min, ray.t_max, a, b, c, CULL_BACK);
    return exact_intersect(ray.origin, ray.direction, ray.t_min, ray.t_max, a, b, c, CULL_BACK, t, u, v);
}
