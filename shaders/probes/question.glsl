// A probe asks about one primitive for each ray: the one in the ray's hit. It runs once for each
// page, and the dispatch that holds the primitive answers.

void answer_sphere(Sphere sphere, Ray ray, Hit hit);
void answer_plane(Plane plane, Ray ray, Hit hit);
void answer_triangle(Triangle triangle, Ray ray, Hit hit);

void write_answer(uint words, uint word, vec3 value, uint tag) {
    answers[gl_GlobalInvocationID.x * words + word] = uvec4(floatBitsToUint(value), tag);
}

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= control.ray_count) return;

    Ray ray = rays[number];
    Hit hit = hits[number];
    // A number below the range wraps around, and lands above it.
    uint plane = hit.primitive - control.sphere_count;
    uint triangle = hit.primitive - control.page_primitive;
    if (hit.primitive < control.sphere_count) {
        answer_sphere(spheres[hit.primitive], ray, hit);
    } else if (plane < control.plane_count) {
        answer_plane(planes[plane], ray, hit);
    } else if (triangle < control.end_triangle) {
        answer_triangle(triangles[triangle], ray, hit);
    }
}
