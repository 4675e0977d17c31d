// Fits a user's `intersectBox` into the loops.

// The user's file, and `raygauge_call_box`, which calls its function. The host writes this part.
#include "user's box section"

struct BoxRay { Ray ray; };

BoxRay box_ray_of(Ray ray) {
    return BoxRay(ray);
}

// The function gives only its verdict.
void box_spans(BoxRay box_ray, vec3 low, vec3 high, out vec3 entries, out vec3 exits) {
    entries = exits = vec3(uintBitsToFloat(UNREACHED));
}

bool meets_box(BoxRay box_ray, vec3 low, vec3 high) {
    Ray ray = box_ray.ray;
    return raygauge_call_box(ray.origin, ray.direction, ray.t_min, ray.t_max, low, high);
}
