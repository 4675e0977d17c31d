// What a kernel in the course's form may use. A file that declares its own `Hit` or `noHit` keeps that.

#if !RAYGAUGE_HAS_HIT
struct Hit {
    bool found;
    float t;
    vec3 position;
    vec3 normal;
    vec3 barycentric;  // the weights of a, b and c
};

#if !RAYGAUGE_HAS_NO_HIT
Hit noHit() {
    return Hit(false, 3.4028234e38, vec3(0.0), vec3(0.0), vec3(0.0));
}
#endif
#endif

// A file's own `Hit` may hold all three weights, or only those of b and c.
void raygauge_weights(vec3 weights, inout float u, inout float v) { u = weights.y; v = weights.z; }
void raygauge_weights(vec2 weights, inout float u, inout float v) { u = weights.x; v = weights.y; }
