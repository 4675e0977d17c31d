#version 450
// A solution to examples/homework/shader.comp.

struct Triangle {
    uvec3 indices;
    uint material;
};

layout(std430, set = 0, binding = 5) readonly buffer Vertices { vec4 vertices[]; };
layout(std430, set = 0, binding = 6) readonly buffer Triangles { Triangle triangles[]; };

layout(push_constant) uniform TraceControl {
    uint triangleCount;
} control;

struct Ray {
    vec3 origin;
    vec3 direction;
};

struct Hit {
    bool found;
    float t;
    vec3 position;
    vec3 normal;
    vec3 barycentric;
    uint material;
};

Hit noHit() {
    return Hit(false, 0.0, vec3(0.0), vec3(0.0), vec3(0.0), 0u);
}

Hit intersectTriangle(Ray ray, vec3 a, vec3 b, vec3 c, float tMin, float tMax) {
    // 1. The determinant is positive when the ray sees the front.
    vec3 e1 = b - a, e2 = c - a;
    vec3 p = cross(ray.direction, e2);
    float det = dot(e1, p);
    if (abs(det) < 1e-7) return noHit();

    // 2. The weights of b and c. What is left of 1 is the weight of a.
    vec3 s = ray.origin - a;
    float u = dot(s, p) / det;
    if (u < 0.0 || u > 1.0) return noHit();
    vec3 q = cross(s, e1);
    float v = dot(ray.direction, q) / det;
    if (v < 0.0 || u + v > 1.0) return noHit();

    // 3. The distance.
    float t = dot(e2, q) / det;
    if (t < tMin || t > tMax) return noHit();

    // 4. The record.
    vec3 outward = normalize(cross(e1, e2));
    Hit hit = noHit();
    hit.found = true;
    hit.t = t;
    hit.position = ray.origin + t * ray.direction;
    hit.normal = det > 0.0 ? outward : -outward;
    hit.barycentric = vec3(1.0 - u - v, u, v);
    return hit;
}

vec3 vertex(uint index) {
    return vertices[index].xyz;
}

Hit closestHit(Ray ray, float tMin, float tMax) {
    Hit closest = noHit();
    for (uint i = 0u; i < control.triangleCount; i++) {
        Triangle triangle = triangles[i];
        uvec3 at = triangle.indices;
        Hit hit = intersectTriangle(ray, vertex(at.x), vertex(at.y), vertex(at.z), tMin, tMax);
        if (hit.found) {
            closest = hit;
            closest.material = triangle.material;
            // From now on, only a closer hit counts.
            tMax = hit.t;
        }
    }
    return closest;
}

// The marker calls closestHit itself, so what main does is up to you.
layout(local_size_x = 8, local_size_y = 8) in;
void main() {}
