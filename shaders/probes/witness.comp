// Writes back a triangle's record and positions exactly as the loops fetch them.

#include "probes/question.glsl"

void answer_sphere(Sphere sphere, Ray ray, Hit hit) {}
void answer_plane(Plane plane, Ray ray, Hit hit) {}

void answer_triangle(Triangle triangle, Ray ray, Hit hit) {
    answers[gl_GlobalInvocationID.x * 4u] = uvec4(triangle.indices, triangle.material);
    for (int i = 0; i < 3; i++) write_answer(4u, 1u + i, corner(triangle, i), 0u);
}
