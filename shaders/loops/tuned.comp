// The same hits as `simple`. The filter is the kernel's own pre-test, which is negative only for
// pairs that the kernel rejects.

shared Record tile[WORKGROUP_SIZE];

struct Sight { uint unused; };

void stage(uint slot, vec3 a, vec3 b, vec3 c) {
    tile[slot] = prepare(a, b, c);
}

Sight take_sight(Ray ray) {
    return Sight(0u);
}

float clearance(uint slot, Setup setup, Sight sight, Ray ray) {
    return pretest(tile[slot], setup, ray);
}

#include "loops/tiles.glsl"
