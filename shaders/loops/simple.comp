// The course's loop: one invocation follows one ray past every sphere, plane and triangle.

#include "analytic.glsl"
#include "loops/reduction.glsl"

void trace(Ray ray, inout Hit best) {
    for (uint i = 0u; i < control.sphere_count; i++) {
        Crossing x = UNTESTED;
        if (intersect_sphere(spheres[i], ray, x) == ACCEPTED) {
            keep(i, x, ray, best);
            if (SHADOW) return;
        }
    }
    for (uint i = 0u; i < control.plane_count; i++) {
        Crossing x = UNTESTED;
        if (intersect_plane(planes[i], ray, x) == ACCEPTED) {
            keep(control.sphere_count + i, x, ray, best);
            if (SHADOW) return;
        }
    }
    Setup setup = set_up(ray);
    for (uint i = control.first_triangle; i < control.end_triangle; i++) {
        Triangle triangle = triangles[i];
        Record record = prepare(corner(triangle, 0), corner(triangle, 1), corner(triangle, 2));
        Crossing x = UNTESTED;
        if (test(record, setup, ray, x) == ACCEPTED) {
            keep(control.page_primitive + i, x, ray, best);
            if (SHADOW) return;
        }
    }
}

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= control.ray_count) return;

    Ray ray;
    Hit best;
    resume(0u, number, ray, best);
    if (!is_blocked(best)) trace(ray, best);
    hits[hit_index(0u, number)] = best;
    check_loops_ran();
}
