// What the host and every shader agree on. The host sets ENDS_EARLY, COUNTING, CULL_BACK, STRICT and the
// cause codes as constants, and checks these layouts against its own in tests and with the witness.

#include "ray.glsl"

struct Triangle {
    uvec3 indices;
    uint material;
};

struct Sphere {
    vec3 centre;
    float radius;
    uint material;
};

struct Plane {
    vec3 point;
    uint material;
    vec3 normal;
};

// One ray's search for its answer.
struct Search {
    Hit best;        // until there is a hit, its t is the ray's t_max
    uint primitive;  // the one under test
    float det;       // what that test computed, as far as it got
    float u;
    float v;
    float t;
};

layout(std430, set = 0, binding = 0) readonly buffer Rays { Ray rays[]; };
layout(std430, set = 0, binding = 1) buffer Hits { Hit hits[]; };
layout(std430, set = 0, binding = 2) writeonly buffer Alarm { uint loops_were_cut; };
layout(std430, set = 0, binding = 3) readonly buffer Spheres { Sphere spheres[]; };
layout(std430, set = 0, binding = 4) readonly buffer Planes { Plane planes[]; };
// A vertex is x, y, z and a spare float, so one 16-byte load fetches it.
layout(std430, set = 0, binding = 5) readonly buffer Vertices { vec4 vertices[]; };
layout(std430, set = 0, binding = 6) readonly buffer Triangles { Triangle triangles[]; };
layout(std430, set = 0, binding = 7) readonly buffer Normals { vec4 normals[]; };
layout(std430, set = 0, binding = 8) writeonly buffer Answers { uvec4 answers[]; };
layout(std430, set = 0, binding = 9) buffer StepCount { uint step_count[2]; };  // the low word first

// One dispatch's share of the work.
layout(push_constant) uniform TraceControl {
    vec3 frame_centre;    // filters work in a frame where every vertex is within [−1, 1]³
    float frame_scale;
    uint first_ray;
    uint ray_count;
    uint first_sphere;
    uint sphere_count;    // where this dispatch's spheres end; planes come with the last of them
    uint plane_count;
    uint first_triangle;  // in the bound page
    uint end_triangle;
    uint page_primitive;  // the primitive number of the page's triangle 0
    uint slice_length;    // triangles for each row of workgroups
    uint resumed_slices;  // so many slices already hold a hit from an earlier dispatch
    uint has_normals;
    float epsilon;
} control;

layout(local_size_x = WORKGROUP_SIZE) in;

vec3 corner(Triangle triangle, int which) {
    return vertices[triangle.indices[which]].xyz;
}

vec3 to_frame(vec3 point) {
    return (point - control.frame_centre) * control.frame_scale;
}
