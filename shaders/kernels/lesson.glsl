// The course's kernel: its four steps, in moller_trumbore.glsl, with a fixed epsilon.

#include "kernels/moller_trumbore.glsl"

struct Record { vec3 a; vec3 e1; vec3 e2; };
struct Setup { float epsilon; };

Record prepare(vec3 a, vec3 b, vec3 c) {
    return Record(a, b - a, c - a);
}

Setup set_up(Ray ray) {
    return Setup(control.epsilon);
}

uint test(Record r, Setup setup, Ray ray, inout Search x) {
    return moller_trumbore(r.a, r.e1, r.e2, ray, setup.epsilon, x);
}
