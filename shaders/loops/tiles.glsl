// The schedule behind `tuned` and `screened`.
//
// A workgroup prepares a tile of triangles in shared memory, one per invocation. Each invocation
// follows RAYS rays, so one read of a record serves several. A branch-free filter marks 32 triangles
// at a time in a mask; only the survivors, in rising order, meet the kernel and its branches.
// Each row of workgroups takes one slice of the triangles, so that few rays still fill a device.
//
// The including file supplies `tile`, `Sight`, `stage`, `take_sight` and `clearance`.

#include "loops/resume.glsl"

Ray ray[RAYS];
Search search[RAYS];
Setup setup[RAYS];
Sight sight[RAYS];

shared uint any_ray_is_open;

uint ray_number(uint k) {
    return (gl_WorkGroupID.x * RAYS + k) * WORKGROUP_SIZE + gl_LocalInvocationID.x;
}

void visit(uint slot, uint primitive, uint k) {
    search[k].primitive = primitive;
    test(tile[slot], setup[k], ray[k], search[k]);
}

// The `count` triangles from slot `first` on, at most 32, whose numbers begin at `primitive`.
void visit_filtered(uint first, uint count, uint primitive) {
    // Shifting sign bits in from the last triangle down leaves triangle j at bit j.
    uint rejected[RAYS];
    [[unroll]] for (uint k = 0u; k < RAYS; k++) rejected[k] = 0u;
    for (uint end = (count + UNROLL - 1u) / UNROLL * UNROLL; end > 0u; end -= UNROLL) {
        [[unroll]] for (uint back = 1u; back <= UNROLL; back++) {
            [[unroll]] for (uint k = 0u; k < RAYS; k++) {
                float room = clearance(first + end - back, setup[k], sight[k], ray[k]);
                rejected[k] = (rejected[k] << 1) + (floatBitsToUint(room) >> 31);
            }
        }
    }
    [[unroll]] for (uint k = 0u; k < RAYS; k++) {
        uint survivors = ~rejected[k] & (0xffffffffu >> (32u - count));
        for (; survivors != 0u && !is_blocked(search[k]); survivors &= survivors - 1u) {
            uint j = findLSB(survivors);
            visit(first + j, primitive + j, k);
        }
    }
}

void visit_tile(uint count, uint primitive) {
    if (FILTER) {
        for (uint first = 0u; first < count; first += 32u) {
            visit_filtered(first, min(count - first, 32u), primitive + first);
        }
        return;
    }
    for (uint slot = 0u; slot < count; slot++) {
        [[unroll]] for (uint k = 0u; k < RAYS; k++) {
            if (!is_blocked(search[k])) visit(slot, primitive + slot, k);
        }
    }
}

// Whether every shadow ray of the workgroup has found its blocker.
bool all_blocked() {
    bool is_open = false;
    [[unroll]] for (uint k = 0u; k < RAYS; k++) is_open = is_open || !is_blocked(search[k]);
    if (gl_LocalInvocationID.x == 0u) any_ray_is_open = 0u;
    barrier();
    // Plain stores from several invocations would race, even though all store the same value.
    if (is_open) atomicOr(any_ray_is_open, 1u);
    barrier();
    return any_ray_is_open == 0u;
}

void main() {
    uint slice = gl_WorkGroupID.y;
    [[unroll]] for (uint k = 0u; k < RAYS; k++) {
        // Spare places stay for the barriers. They follow the last ray afresh, and store nothing.
        uint number = min(ray_number(k), control.ray_count - 1u);
        ray[k] = rays[control.first_ray + number];
        search[k] = number == ray_number(k) ? resume(slice, number, ray[k]) : begin_search(ray[k]);
        setup[k] = set_up(ray[k]);
        sight[k] = take_sight(ray[k]);
    }

    uint first = control.first_triangle + slice * control.slice_length;
    uint end = min(first + control.slice_length, control.end_triangle);
    for (; first < end; first += WORKGROUP_SIZE) {
        if (SHADOW && all_blocked()) break;
        uint mine = first + gl_LocalInvocationID.x;
        if (mine < end) {
            Triangle triangle = triangles[mine];
            stage(gl_LocalInvocationID.x, corner(triangle, 0), corner(triangle, 1), corner(triangle, 2));
        }
        barrier();
        visit_tile(min(end - first, WORKGROUP_SIZE), control.page_primitive + first);
        barrier();
    }

    [[unroll]] for (uint k = 0u; k < RAYS; k++) {
        if (ray_number(k) < control.ray_count) suspend(slice, ray_number(k), search[k]);
    }
    check_loops_ran();
}
