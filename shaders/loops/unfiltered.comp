// `tuned` for a user's kernel, which has no pre-test. Every pair meets the kernel.

#include "loops/tiles.glsl"

shared Record records[WORKGROUP_SIZE];
Ray followed[RAYS];

void follow(uint k, Ray ray) {
    followed[k] = ray;
}

void stage(uint slot, vec3 a, vec3 b, vec3 c) {
    records[slot] = prepare(a, b, c);
}

void visit_tile(uint first, uint count) {
    for (uint slot = 0u; slot < count; slot++) {
        [[unroll]] for (uint k = 0u; k < RAYS; k++) {
#ifdef HAS_BOX_TEST
            if (!meets_box_around(triangles[first + slot], box_ray_of(followed[k]))) continue;
#endif
            if (!ENDS_EARLY || is_open(k)) visit(k, followed[k], set_up(followed[k]), first + slot, records[slot]);
        }
    }
}

bool has_room() {
    return true;
}

void catch_up(bool is_last) {}
