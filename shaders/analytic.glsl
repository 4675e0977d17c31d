// Spheres and planes. They have no barycentrics.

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

    // The nearer root, unless it is before the interval.
    float root = square_root(x.det);
    x.t = divide(b - root, a);
    if (x.t < ray.t_min) x.t = divide(b + root, a);
    return keep_if_in_interval(ray, x);
}

uint intersect_plane(Plane plane, Ray ray, inout Search x) {
    x.u = x.v = 0.0;
    x.det = dot(plane.normal, ray.direction);
    if (x.det == 0.0) return DETERMINANT;

    x.t = divide(dot(plane.point - ray.origin, plane.normal), x.det);
    return keep_if_in_interval(ray, x);
}
