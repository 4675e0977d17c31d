// How often the ray passes through a surface. The interval never shrinks, and the count stands in
// the place of the primitive.

void keep(Hit hit, inout Search x) {
    x.best.primitive = one_more(x.best.primitive);
}

bool is_done(Search x) {
    return false;
}

// The answer for two slices of the triangles together, when each has a hit.
Hit joined(Hit one, Hit other) {
    return Hit(one.primitive + (other.primitive - NO_CROSSINGS), 0.0, 0.0, 0.0);
}
