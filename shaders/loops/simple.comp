// The course's loop: one invocation follows one ray past every sphere, plane and triangle.

#include "analytic.glsl"
#include "loops/resume.glsl"

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= control.ray_count) return;

    Ray ray = rays[control.first_ray + number];
    Search x = resume(0u, number, ray);

    for (uint i = control.first_sphere; i < control.sphere_count && !is_done(x); i++) {
        x.primitive = i;
        intersect_sphere(spheres[i], ray, x);
    }
    for (uint i = 0u; i < control.plane_count && !is_done(x); i++) {
        x.primitive = control.sphere_count + i;
        intersect_plane(planes[i], ray, x);
    }
    Setup setup = set_up(ray);
#ifdef HAS_BOX_TEST
    BoxRay box_ray = box_ray_of(ray);
#endif
    for (uint i = control.first_triangle; i < control.end_triangle && !is_done(x); i++) {
        Triangle triangle = triangles[i];
#ifdef HAS_BOX_TEST
        if (!meets_box_around(triangle, box_ray)) continue;
#endif
        x.primitive = control.page_primitive + i;
        test(prepare(corner(triangle, 0), corner(triangle, 1), corner(triangle, 2)), setup, ray, x);
    }

    suspend(0u, number, x.best);
    sign_off();
}
