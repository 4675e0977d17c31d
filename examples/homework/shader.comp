#version 450
// Homework: find a ray's closest hit among all the triangles. As it stands, every ray misses.
//
// Binding 5 holds the vertices. Each is x, y, z and a spare float.
// Binding 6 holds the triangles. Each is three indices of vertices and a material index, all of type uint.

// 1. Declare the two buffers.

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
    // 2. Put your test from triangle.glsl here.

    return noHit();
}

Hit closestHit(Ray ray, float tMin, float tMax) {
    // 3. Test every triangle, and keep the closest hit with its triangle's material index.

    return noHit();
}

// The marker calls closestHit itself, so what main does is up to you.
layout(local_size_x = 8, local_size_y = 8) in;
void main() {}
