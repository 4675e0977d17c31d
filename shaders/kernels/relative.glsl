// The course's four steps with the threshold epsilon × |d| × |e1| × |e2|. That is the largest
// value det can have, times epsilon, so only shape and angle decide, and never size.

#include "kernels/moller_trumbore.glsl"

struct Record { vec3 a; float edge_product; vec3 e1; vec3 e2; };
struct Setup { float epsilon_times_length; };

Record prepare(vec3 a, vec3 b, vec3 c) {
    return Record(a, norm(b - a) * norm(c - a), b - a, c - a);
}

Setup set_up(Ray ray) {
    return Setup(control.epsilon * norm(ray.direction));
}

uint test(Record r, Setup setup, Ray ray, inout Search x) {
    return moller_trumbore(r.a, r.e1, r.e2, ray, setup.epsilon_times_length * r.edge_product, x);
}
