// The course's test of a sphere: the quadratic formula, as it is taught at school.

uint intersect_sphere(Sphere sphere, Ray ray, inout Search x) {
    x.u = x.v = 0.0;

    // |origin + t d − centre|² = radius² is a t² − 2 b t + c = 0.
    vec3 to_centre = sphere.centre - ray.origin;
    float a = dot(ray.direction, ray.direction);
    float b = dot(to_centre, ray.direction);
    float c = dot(to_centre, to_centre) - sphere.radius * sphere.radius;

    x.det = b * b - a * c;
    if (!is_finite(x.det)) return NON_FINITE;
    if (x.det < 0.0) return EDGE;

    float root = square_root(x.det);
    return keep_roots(divide(b - root, a), divide(b + root, a), ray, x);
}
