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

Ray ray_of(uint k) {
    return rays[control.first_ray + ray_number(k)];
}

Record record_of(uint number) {
    Triangle triangle = triangles[number];
    return prepare(corner(triangle, 0), corner(triangle, 1), corner(triangle, 2));
}

#ifdef HAS_SLOW_TEST
// Such a kernel can bound t cheaply. That shows most hits to be hidden, and they are never tested.
float least_distances[QUEUE_LENGTH];
uint sifted = 0u;

void sift_queue() {
    uint next = sifted, passed = 0u;
    uvec2 entry = uvec2(0u);
    float least = EXACT_LARGEST;
    while (entry.y != 0u || next < queued) {
        if (entry.y == 0u) entry = queue[next++];
        uint k = entry.x % RAYS, bit = findLSB(entry.y);
#ifdef HAS_BOX_TEST
        // The box goes first, since a hit that it rejects must not hide those behind it.
        if (meets_box_around(triangles[entry.x / RAYS + bit], box_ray_of(ray_of(k))))
#endif
        if (sift(record_of(entry.x / RAYS + bit), ray_of(k), closest[k], least)) passed |= 1u << bit;
        entry.y &= entry.y - 1u;
        if (entry.y == 0u && passed != 0u) {
            queue[sifted] = uvec2(entry.x, passed);
            least_distances[sifted++] = least;
            passed = 0u, least = EXACT_LARGEST;
        }
    }
    // A later pair may have hidden an earlier one.
    for (next = queued = 0u; next < sifted; next++) {
        entry = queue[next];
        if (may_win(least_distances[next], closest[entry.x % RAYS].t, bitCount(entry.y))) {
            queue[queued] = entry;
            least_distances[queued++] = least_distances[next];
        }
    }
    sifted = queued;
}

const bool IS_SIFTED = !ENDS_EARLY;
#else
const bool IS_SIFTED = false;
#endif

void catch_up(bool is_last) {
#ifdef HAS_SLOW_TEST
    if (IS_SIFTED) sift_queue();
    if (!is_last && queued <= QUEUE_LENGTH / 4u) return;
    sifted = 0u;
#endif
    uvec2 entry = uvec2(0u);
    for (uint next = 0u; entry.y != 0u || next < queued;) {
        if (entry.y == 0u) entry = queue[next++];
        uint k = entry.x % RAYS, number = entry.x / RAYS + findLSB(entry.y);
        if (!ENDS_EARLY || is_open(k)) {
            Ray ray = ray_of(k);
#ifdef HAS_BOX_TEST
            if (IS_SIFTED || meets_box_around(triangles[number], box_ray_of(ray)))
#endif
            visit(k, ray, set_up(ray), number, record_of(number));
        }
        entry.y &= entry.y - 1u;
    }
    queued = 0u;
}
