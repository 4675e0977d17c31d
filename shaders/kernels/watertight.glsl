// Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013.
//
// Space is sheared so that the ray is the z axis. Two triangles then compute the same edge
// function for the edge they share, with opposite signs, provided that nothing is fused.
//
// Departures: the paper's permutation and shear are held as three matrix rows, and an edge function
// that rounds to zero is recomputed with Dekker's exact product, since not every device has f64.

#include "kernels/edge_functions.glsl"

struct Record { vec3 a; vec3 b; vec3 c; };
struct Setup { vec3 x_row; vec3 y_row; vec3 z_row; };

Record prepare(vec3 a, vec3 b, vec3 c) {
    return Record(a, b, c);
}

Setup set_up(Ray ray) {
    // z is the direction's largest axis. Swapping x and y where it is negative keeps the winding.
    vec3 size = abs(ray.direction);
    vec3 z = size.x >= size.y && size.x >= size.z ? vec3(1, 0, 0)
           : size.y >= size.z ? vec3(0, 1, 0) : vec3(0, 0, 1);
    float dz = dot(ray.direction, z);
    vec3 x = dz < 0.0 ? z.yzx : z.zxy;
    vec3 y = dz < 0.0 ? z.zxy : z.yzx;
    return Setup(x - z * divide(dot(ray.direction, x), dz),
                 y - z * divide(dot(ray.direction, y), dz),
                 z * divide(1.0, dz));
}

// The x, y and z of the three vertices, each as a vector, in the ray's space.
vec3 along(vec3 row, Record r, Ray ray) {
    precise vec3 a = (r.a - ray.origin) * row, b = (r.b - ray.origin) * row, c = (r.c - ray.origin) * row;
    precise vec3 sums = vec3((a.x + a.y) + a.z, (b.x + b.y) + b.z, (c.x + c.y) + c.z);
    return sums;
}

vec3 edge_functions(vec3 x, vec3 y) {
    precise vec3 weights = x.zxy * y.yzx - y.zxy * x.yzx;
    return weights;
}

// What rounding took from a × b. Halves of 12 bits multiply exactly.
vec3 product_error(vec3 a, vec3 b) {
    precise vec3 a_split = a * 4097.0, b_split = b * 4097.0;
    precise vec3 a_high = a_split - (a_split - a), b_high = b_split - (b_split - b);
    precise vec3 a_low = a - a_high, b_low = b - b_high;
    precise vec3 error = (((a_high * b_high - a * b) + a_high * b_low) + a_low * b_high) + a_low * b_low;
    return error;
}

uint test(Record r, Setup setup, Ray ray, inout Search search) {
    vec3 x = along(setup.x_row, r, ray), y = along(setup.y_row, r, ray);
    vec3 weights = edge_functions(x, y);

    // Where two rounded products are equal, their errors hold the whole difference.
    bvec3 unsettled = equal(weights, vec3(0.0));
    if (any(unsettled)) {
        precise vec3 exact = product_error(x.zxy, y.yzx) - product_error(y.zxy, x.yzx);
        weights = mix(weights, exact, unsettled);
    }
    uint cause = check_weights(weights, search);
    if (cause != ACCEPTED) return cause;

    search.t = divide(dot(weights, along(setup.z_row, r, ray)), search.det);
    return keep_if_in_interval(ray, search);
}
