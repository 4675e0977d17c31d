// A ray must pass a triangle's own box before the kernel sees it, as at a leaf of a tree.
//
// The box is tested against the ray's own interval, and not up to the best t so far. So the verdict
// does not depend on the order of the triangles, and every loop gives the same hits.

#define HAS_BOX_TEST
#include "box test"

void box_around(Triangle triangle, out vec3 low, out vec3 high) {
    vec3 a = corner(triangle, 0), b = corner(triangle, 1), c = corner(triangle, 2);
    low = min(min(a, b), c);
    high = max(max(a, b), c);
}

bool meets_box_around(Triangle triangle, BoxRay box_ray) {
    vec3 low, high;
    box_around(triangle, low, high);
    return meets_box(box_ray, low, high);
}
