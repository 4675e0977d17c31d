// Fits a user's `intersectSphere` into the loops.

// The user's file, and `raygauge_call_sphere`, which calls its function. The host writes this part.
#include "user's section"

// A hit has room for two numbers: here the normal's length, and its direction as three bytes.
vec2 packed_normal(vec3 normal) {
    if (all(equal(floatBitsToUint(normal) << 1, uvec3(0u)))) return vec2(0.0);
    float size = length(normal);
    return vec2(size, uintBitsToFloat(0xfe000000u | (packSnorm4x8(vec4(normal / size, 0.0)) & 0xffffffu)));
}

// Two roots that round to the same t lie halfway through the sphere. No interval can part them.
bool is_double_root(Sphere sphere, Ray ray, float t) {
    vec3 to_centre = sphere.centre - ray.origin;
    float a = dot(ray.direction, ray.direction);
    return abs(t * a - dot(to_centre, ray.direction)) <= length(to_centre) * sqrt(a) / 1048576.0;
}

// To count, it is asked again from just after its first hit.
uint intersect_sphere(Sphere sphere, Ray ray, inout Search x) {
    uint cause = UNNAMED;
    float first = 0.0;
    for (int asked = 0; asked < (COUNTING ? 2 : 1); asked++) {
        named_cause = UNNAMED;
        vec3 normal = vec3(0.0);
        if (!raygauge_call_sphere(ray.origin, ray.direction, ray.t_min, x.best.t, sphere.centre, sphere.radius, x.t, normal)) {
            if (asked == 0) return named_cause;
            if (is_double_root(sphere, ray, first)) keep(NO_HIT, x);
            return cause;
        }
        first = x.t;
        // The interval is the function's own business, and so are its mistakes.
        vec2 words = packed_normal(normal);
        keep(Hit(x.primitive, x.t, words.x, words.y), x);
        cause = ACCEPTED;
        ray.t_min = x.t + max(abs(x.t) / 8388608.0, 1.1754944e-38);
    }
    return cause;
}
