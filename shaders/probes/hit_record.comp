// Completes the hit record, once for each ray, after the reduction has chosen its primitive.

#include "probes/question.glsl"

// Dividing by the largest component first keeps squares in range at any scale.
vec3 shrunk(vec3 v) {
    return largest(v) == 0.0 ? v : v * divide(1.0, largest(v));
}

vec3 unit(vec3 v) {
    return largest(v) == 0.0 ? v : shrunk(v) * divide(1.0, norm(shrunk(v)));
}

vec3 position_of(Ray ray, Hit hit) {
    return ray.origin + ray.direction * hit.t;
}

void report(Ray ray, Hit hit, vec3 outward, vec3 smooth_normal, vec3 weights, uint material) {
    // The geometric normal decides which side the ray is on; the smooth one only follows.
    vec3 normal = unit(dot(outward, shrunk(ray.direction)) > 0.0 ? -outward : outward);
    vec3 shading = largest(smooth_normal) == 0.0 ? normal : unit(smooth_normal);
    write_answer(4u, 0u, position_of(ray, hit), material);
    write_answer(4u, 1u, normal, 0u);
    write_answer(4u, 2u, dot(shading, normal) < 0.0 ? -shading : shading, 0u);
    write_answer(4u, 3u, weights, 0u);
}

void answer_sphere(Sphere sphere, Ray ray, Hit hit) {
    report(ray, hit, shrunk(position_of(ray, hit) - sphere.centre), vec3(0), vec3(0), sphere.material);
}

void answer_plane(Plane plane, Ray ray, Hit hit) {
    report(ray, hit, plane.normal, vec3(0), vec3(0), plane.material);
}

void answer_triangle(Triangle triangle, Ray ray, Hit hit) {
    vec3 a = corner(triangle, 0);
    vec3 outward = cross(shrunk(corner(triangle, 1) - a), shrunk(corner(triangle, 2) - a));
    vec3 weights = vec3(1.0 - hit.u - hit.v, hit.u, hit.v);

    // The normal buffer is indexed by the same record, and weighted as the positions are.
    vec3 smooth_normal = vec3(0);
    if (control.has_normals != 0u) {
        for (int i = 0; i < 3; i++) smooth_normal += normals[triangle.indices[i]].xyz * weights[i];
    }
    report(ray, hit, outward, smooth_normal, weights, triangle.material);
}
