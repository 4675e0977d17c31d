// Every pair is still visited, but the kernel runs only on those that pass the screen.

#include "loops/screen.glsl"
#include "loops/survivors.glsl"

Sight sights[RAYS];

void follow(uint k, Ray ray) {
    sights[k] = take_sight(ray);
}

void stage(uint slot, vec3 a, vec3 b, vec3 c) {
    stage_bound(slot, sphere_around(a, b, c));
}

float clearance(uint k, uint slot) {
    return screen(sights[k], slot);
}

#include "loops/masks.glsl"
