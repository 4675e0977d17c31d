// The schedule behind every loop but `simple`.
//
// A workgroup prepares a tile of triangles in shared memory, one for each invocation. Each
// invocation follows RAYS rays, so that one read of a triangle serves several. Each row of
// workgroups takes one slice of the triangles, so that few rays still fill a device.

#include "loops/resume.glsl"

// The including file supplies these. A tile has `count` triangles, from the page's triangle `first`
// on. Its other slots hold anything.
void follow(uint k, Ray ray);
void stage(uint slot, vec3 a, vec3 b, vec3 c);
void visit_tile(uint first, uint count);
// It may put pairs off until `catch_up`, for as long as it has room for another tile's.
bool has_room();
void catch_up(bool is_last);

Hit closest[RAYS];
// Bit k is set while ray k needs more triangles. Spare places have no ray, and stay only for the barriers.
uint open_rays = 0u;

shared uint any_ray_is_open;
// Where the last tile ends that has left an invocation without room.
shared uint full_at;

uint ray_number(uint k) {
    return (gl_WorkGroupID.x * RAYS + k) * WORKGROUP_SIZE + gl_LocalInvocationID.x;
}

bool is_open(uint k) {
    return (open_rays & (1u << k)) != 0u;
}

void visit(uint k, Ray ray, Setup setup, uint triangle, Record record) {
    Search x = begin_search(ray);
    x.best = closest[k];
    x.primitive = control.page_primitive + triangle;
    test(record, setup, ray, x);
    closest[k] = x.best;
    if (is_done(x)) open_rays &= ~(1u << k);
}

// Whether every ray of the workgroup has its answer.
bool all_done() {
    if (gl_LocalInvocationID.x == 0u) any_ray_is_open = 0u;
    barrier();
    // Plain stores from several invocations would race, even though all store the same value.
    if (open_rays != 0u) atomicOr(any_ray_is_open, 1u);
    barrier();
    return any_ray_is_open == 0u;
}

// Goes through tiles until an invocation runs out of room, and returns the triangle to go on from.
// What this needs is set up anew each time, which leaves all registers to the kernel in between.
uint visit_tiles(uint first, uint end) {
    [[unroll]] for (uint k = 0u; k < RAYS; k++) {
        follow(k, rays[control.first_ray + min(ray_number(k), control.ray_count - 1u)]);
    }
    // Vertices are fetched one tile ahead, and their indices two, so that nobody waits for memory.
    uint slot = gl_LocalInvocationID.x;
    Triangle triangle = triangles[min(first + slot, end - 1u)];
    vec3 a = corner(triangle, 0), b = corner(triangle, 1), c = corner(triangle, 2);
    triangle = triangles[min(first + slot + WORKGROUP_SIZE, end - 1u)];
    do {
        if (ENDS_EARLY && all_done()) return end;
        if (first + slot < end) stage(slot, a, b, c);
        a = corner(triangle, 0), b = corner(triangle, 1), c = corner(triangle, 2);
        triangle = triangles[min(first + slot + 2u * WORKGROUP_SIZE, end - 1u)];
        barrier();
        visit_tile(first, min(end - first, WORKGROUP_SIZE));
        first += WORKGROUP_SIZE;
        // Pairs cannot wait if a hit may end the search.
        if (ENDS_EARLY) catch_up(true);
        if (!has_room()) atomicMax(full_at, first);
        barrier();
    } while (first < end && first != full_at);
    return first;
}

void main() {
    uint slice = gl_WorkGroupID.y;
    if (gl_LocalInvocationID.x == 0u) full_at = 0u;
    [[unroll]] for (uint k = 0u; k < RAYS; k++) {
        uint number = min(ray_number(k), control.ray_count - 1u);
        Ray ray = rays[control.first_ray + number];
        Search x = number == ray_number(k) ? resume(slice, number, ray) : begin_search(ray);
        closest[k] = x.best;
        if (number == ray_number(k) && !is_done(x)) open_rays |= 1u << k;
    }

    uint first = control.first_triangle + slice * control.slice_length;
    uint end = min(first + control.slice_length, control.end_triangle);
    while (first < end) {
        first = visit_tiles(first, end);
        if (!ENDS_EARLY) catch_up(first >= end);
    }

    [[unroll]] for (uint k = 0u; k < RAYS; k++) {
        if (ray_number(k) < control.ray_count) suspend(slice, ray_number(k), closest[k]);
    }
    sign_off();
}
