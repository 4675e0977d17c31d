// The pairs that a filter lets through.
//
// They are few, so an invocation that tested one at once would hold up all the others. Instead each
// keeps a queue, and they all work through theirs together. A ray still meets triangles in rising order.

#include "loops/tiles.glsl"

// A tile adds at most half of this many entries.
const uint QUEUE_LENGTH = 64u;
// Each entry has a triangle and a ray as first × RAYS + k, and a mask of the triangles from that one on.
uvec2 queue[QUEUE_LENGTH];
uint queued = 0u;

void enqueue(uint k, uint first, uint survivors) {
    if (survivors != 0u && is_open(k)) queue[queued++] = uvec2(first * RAYS + k, survivors);
}

bool has_room() {
    return queued <= QUEUE_LENGTH / 2u;
}

void catch_up() {
    uvec2 entry = uvec2(0u);
    for (uint next = 0u; entry.y != 0u || next < queued;) {
        if (entry.y == 0u) entry = queue[next++];
        uint k = entry.x % RAYS, number = entry.x / RAYS + findLSB(entry.y);
        if (!ENDS_EARLY || is_open(k)) {
            Ray ray = rays[control.first_ray + ray_number(k)];
            Triangle triangle = triangles[number];
            visit(k, ray, set_up(ray), number, prepare(corner(triangle, 0), corner(triangle, 1), corner(triangle, 2)));
        }
        entry.y &= entry.y - 1u;
    }
    queued = 0u;
}
