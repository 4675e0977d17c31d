// A ray and its answer, as the host lays them out.

struct Ray {
    vec3 origin;
    float t_min;
    vec3 direction;
    float t_max;
};

struct Hit {
    uint primitive;
    float t;
    float u;
    float v;
};

const uint MISS = 0xffffffffu;
const Hit NO_HIT = Hit(MISS, 0.0, 0.0, 0.0);

// A count of crossings is added to this, and stands in the place of the primitive. 0 is a MISS.
const uint NO_CROSSINGS = 0x80000000u;

uint one_more(uint crossings) {
    return (crossings == MISS ? NO_CROSSINGS : crossings) + 1u;
}
