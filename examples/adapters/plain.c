// A tracer in plain C that exchanges text files with raygauge. Put your own in `trace`.
//
//     cc -O2 -o plain plain.c
//     raygauge grade --tracer 'plain=./plain {scene} {rays} {hits} {query} {cull} {times}'

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SAMPLES = 3, LONGEST_LINE = 512 };

typedef struct { float x, y, z; } Vector;
typedef struct { Vector a, b, c; } Triangle;
typedef struct { Vector origin, direction; float t_min, t_max; } Ray;
typedef struct { long primitive; float t, u, v; long crossings; } Hit;
typedef enum { CLOSEST, SHADOW, CROSSINGS } Query;

static Vector minus(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vector cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Möller and Trumbore's test with no epsilon, on every triangle.
static Hit trace(Ray ray, const Triangle *triangles, long count, Query query, bool cull) {
    Hit best = {-1, ray.t_max, 0, 0, 0};
    for (long i = 0; i < count && !(query == SHADOW && best.primitive >= 0); i++) {
        Vector e1 = minus(triangles[i].b, triangles[i].a), e2 = minus(triangles[i].c, triangles[i].a);
        Vector s = minus(ray.origin, triangles[i].a), p = cross(ray.direction, e2), q = cross(s, e1);
        float det = dot(e1, p);
        if (det == 0 || (cull && det < 0)) continue;
        float u = dot(s, p) / det, v = dot(ray.direction, q) / det, t = dot(e2, q) / det;
        if (!(u >= 0 && v >= 0 && u + v <= 1 && t >= ray.t_min && t <= best.t)) continue;
        if (query == CROSSINGS) best.crossings++;
        else best = (Hit){i, t, u, v, 0};
    }
    return best;
}

static void *or_exit(void *result, const char *what) {
    if (!result) perror(what), exit(1);
    return result;
}

// An array that holds `count` items, with room for one more. It doubles whenever it is full.
static void *with_room(void *items, long count, size_t size) {
    return count & (count - 1) ? items : or_exit(realloc(items, (2 * count + 1) * size), "memory");
}

static double milliseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return now.tv_sec % 1000000 * 1e3 + now.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
    if (argc != 7) return fputs("usage: plain SCENE RAYS HITS QUERY CULL TIMES\n", stderr), 2;
    char line[LONGEST_LINE];
    Vector *vertices = NULL, v;
    Triangle *triangles = NULL;
    Ray *rays = NULL, r;
    long vertex_count = 0, triangle_count = 0, ray_count = 0, a, b, c;

    // The scene has only `v` and `f` lines, and its vertices count from 1.
    for (FILE *file = or_exit(fopen(argv[1], "r"), argv[1]); fgets(line, sizeof line, file);) {
        if (sscanf(line, "v %f %f %f", &v.x, &v.y, &v.z) == 3) {
            vertices = with_room(vertices, vertex_count, sizeof *vertices);
            vertices[vertex_count++] = v;
        } else if (sscanf(line, "f %ld %ld %ld", &a, &b, &c) == 3) {
            triangles = with_room(triangles, triangle_count, sizeof *triangles);
            triangles[triangle_count++] = (Triangle){vertices[a - 1], vertices[b - 1], vertices[c - 1]};
        }
    }
    // The first line is the header `ray,ox,oy,oz,dx,dy,dz,t_min,t_max`, which does not match.
    for (FILE *file = or_exit(fopen(argv[2], "r"), argv[2]); fgets(line, sizeof line, file);) {
        if (sscanf(line, "%*d,%f,%f,%f,%f,%f,%f,%f,%f", &r.origin.x, &r.origin.y, &r.origin.z,
                   &r.direction.x, &r.direction.y, &r.direction.z, &r.t_min, &r.t_max) == 8) {
            rays = with_room(rays, ray_count, sizeof *rays);
            rays[ray_count++] = r;
        }
    }

    Query query = strcmp(argv[4], "shadow") == 0 ? SHADOW : strcmp(argv[4], "crossings") == 0 ? CROSSINGS : CLOSEST;
    bool cull = strcmp(argv[5], "back") == 0;
    Hit *hits = or_exit(calloc(ray_count, sizeof *hits), "memory");
    FILE *times = or_exit(fopen(argv[6], "w"), argv[6]);
    fputs("{\"build_ms\": 0, \"trace_ms\": [", times);
    for (int sample = 1; sample <= SAMPLES; sample++) {
        double start = milliseconds();
        for (long i = 0; i < ray_count; i++) hits[i] = trace(rays[i], triangles, triangle_count, query, cull);
        fprintf(times, "%g%s", milliseconds() - start, sample < SAMPLES ? ", " : "]}\n");
    }

    // Nine digits give a float back exactly. A miss has the primitive -1.
    FILE *out = or_exit(fopen(argv[3], "w"), argv[3]);
    fputs(query == CROSSINGS ? "ray,count\n" : "ray,primitive,t,u,v\n", out);
    for (long i = 0; i < ray_count; i++) {
        if (query == CROSSINGS) fprintf(out, "%ld,%ld\n", i, hits[i].crossings);
        else fprintf(out, "%ld,%ld,%.9g,%.9g,%.9g\n", i, hits[i].primitive, hits[i].t, hits[i].u, hits[i].v);
    }
    return fclose(out) || fclose(times);
}
