// Baldwin and Weber, "Fast Ray-Triangle Intersections by Coordinate Transformation", 2016.
//
// Each triangle stores the affine map that takes a point to (u, v, height above its plane).
//
// Departures: all twelve coefficients are kept, so that no branch picks an axis, and the height
// keeps the normal's sign, so that back faces can be culled.

struct Record { vec4 u_row; vec4 v_row; vec4 height_row; };
struct Setup { vec4 origin; };

Record prepare(vec3 a, vec3 b, vec3 c) {
    // The map's free direction is the axis along which the normal is largest.
    vec3 e1 = b - a, e2 = c - a, normal = cross(e1, e2), size = abs(normal);
    vec3 axis = size.x >= size.y && size.x >= size.z ? vec3(1, 0, 0)
              : size.y >= size.z ? vec3(0, 1, 0) : vec3(0, 0, 1);
    float pivot = dot(normal, axis);
    float inv = pivot == 0.0 ? 0.0 : divide(1.0, pivot);

    // The rows are rounded as if stored, even in a loop that lets the driver fuse them into the test.
    precise vec4 u_row = vec4(cross(e2, axis), dot(cross(c, a), axis)) * inv;
    precise vec4 v_row = vec4(cross(axis, e1), dot(cross(a, b), axis)) * inv;
    precise vec4 height_row = vec4(normal, -dot(normal, a)) * abs(inv);
    return Record(u_row, v_row, height_row);
}

Setup set_up(Ray ray) {
    return Setup(vec4(ray.origin, 1.0));
}

// Where the height is zero, and the weights there.
void transform(Record r, Setup setup, Ray ray, inout Search x) {
    x.det = -dot(r.height_row.xyz, ray.direction);
    x.t = divide(dot(r.height_row, setup.origin), x.det);
    vec4 point = vec4(ray.origin + ray.direction * x.t, 1.0);
    x.u = dot(r.u_row, point);
    x.v = dot(r.v_row, point);
}

uint test(Record r, Setup setup, Ray ray, inout Search x) {
    transform(r, setup, ray, x);
    if (!is_finite(x.det)) return NON_FINITE;
    if (x.det == 0.0) return DETERMINANT;
    if (CULL_BACK && x.det < 0.0) return CULLED;
    if (!is_finite(x.u) || !is_finite(x.v)) return NON_FINITE;
    if (x.u < 0.0 || x.v < 0.0 || x.u + x.v > 1.0) return EDGE;
    return keep_if_in_interval(ray, x);
}
