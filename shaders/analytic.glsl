// Spheres and planes. They have no barycentrics.

// The nearer of a sphere's two roots, unless it is before the interval. A count takes both.
uint keep_roots(float near, float far, Ray ray, inout Search x) {
    x.t = near;
    uint of_near = COUNTING ? keep_if_in_interval(ray, x) : INTERVAL;
    if (COUNTING || near < ray.t_min) x.t = far;
    uint cause = keep_if_in_interval(ray, x);
    return of_near == ACCEPTED ? ACCEPTED : cause;
}

// One of the files in the folder `spheres`, which defines `intersect_sphere`.
#include "sphere test"

#ifndef HAS_PLANE_TEST
uint intersect_plane(Plane plane, Ray ray, inout Search x) {
    x.u = x.v = 0.0;
    x.det = dot(plane.normal, ray.direction);
    if (x.det == 0.0) return DETERMINANT;

    x.t = divide(dot(plane.point - ray.origin, plane.normal), x.det);
    return keep_if_in_interval(ray, x);
}
#endif
