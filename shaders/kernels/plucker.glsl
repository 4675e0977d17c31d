// Plücker coordinates about the ray's origin, where the ray has no moment. The side on which the
// ray passes the edge from P to Q is then the sign of d · ((Q − P) × (Q + P)).
//
// Reversing an edge negates that exactly, so no ray slips through an edge. Around a vertex the
// rounded signs can still contradict each other.

#include "kernels/edge_functions.glsl"

struct Record { vec3 a; vec3 b; vec3 c; };
struct Setup { vec3 half_direction; };

Record prepare(vec3 a, vec3 b, vec3 c) {
    return Record(a, b, c);
}

// Halving makes the three weights sum to the course's determinant.
Setup set_up(Ray ray) {
    return Setup(ray.direction * 0.5);
}

float side(vec3 p, vec3 q, Setup setup) {
    return dot(setup.half_direction, cross(q - p, q + p));
}

vec3 sides(Record r, Setup setup, Ray ray) {
    vec3 a = r.a - ray.origin, b = r.b - ray.origin, c = r.c - ray.origin;
    return vec3(side(b, c, setup), side(c, a, setup), side(a, b, setup));
}

uint test(Record r, Setup setup, Ray ray, inout Search x) {
    uint cause = check_weights(sides(r, setup, ray), x);
    if (cause != ACCEPTED) return cause;

    // The distance to the triangle's plane.
    vec3 normal = cross(r.b - r.a, r.c - r.a);
    float slope = dot(ray.direction, normal);
    if (!is_finite(slope)) return NON_FINITE;
    if (slope == 0.0) return DETERMINANT;
    x.t = divide(dot(r.a - ray.origin, normal), slope);
    return keep_if_in_interval(ray, x);
}
