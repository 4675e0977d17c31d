// The same hits as `simple`. The filter is the kernel's pre-test, which is negative only for pairs
// that the kernel rejects.

#include "pretest"
#include "loops/survivors.glsl"

shared Outline outlines[WORKGROUP_SIZE];
Aim aims[RAYS];

void follow(uint k, Ray ray) {
    aims[k] = aim_of(ray);
}

void stage(uint slot, vec3 a, vec3 b, vec3 c) {
    outlines[slot] = outline_of(a, b, c);
}

float clearance(uint k, uint slot) {
    return pretest(outlines[slot], aims[k]);
}

#include "loops/masks.glsl"
