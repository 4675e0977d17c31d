// `screened`, with a coarser screen on cooperative matrices in front of it.
//
// Where a triangle's centre lies on one of a ray's two axes is a sum of four products, so one matrix
// product gives it for many pairs. Each triangle's features are scaled so that a pair can pass the
// screen only if both sums are under 2 in size. docs/proofs.md derives the margins.

#include "matrices.glsl"
#include "loops/screen.glsl"
#include "loops/survivors.glsl"

const float FEATURE_MARGIN = 1.0 / 512.0;
const float FLUSH_MARGIN = 1.0 / 4096.0;
// 2, less room for the errors that grow with the sum itself.
const float SCALED_RADIUS = 2.0 - 1.0 / 64.0;

// A tile makes RUN matrices. The same column of them all holds a run of consecutive triangles.
const uint RUN = WORKGROUP_SIZE / COLUMNS;
// The rays of a subgroup fill so many matrices.
const uint BLOCKS = SUBGROUP_SIZE * RAYS / ROWS;

// Shared memory limits how many workgroups run at once, so the rays' features stay in registers.
LeftMatrix across_features[BLOCKS], up_features[BLOCKS];
Sight sights[RAYS];

shared uvec4 triangle_features[WORKGROUP_SIZE * TERM_WORDS];
// A row for each ray, through which its features go into matrices and its marks come out.
shared uvec4 ray_rows[WORKGROUP_SIZE * RAYS * max(TERM_WORDS, COLUMN_WORDS)];

// A subgroup multiplies the rows of its own invocations' rays, so it waits for no other.
uint first_word() {
    return gl_SubgroupID * SUBGROUP_SIZE * RAYS * max(TERM_WORDS, COLUMN_WORDS);
}

uint row_of(uint k) {
    return k * SUBGROUP_SIZE + gl_SubgroupInvocationID;
}

void wait_for_subgroup() {
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}

// Rounds to the nearest f16 by hand, since a device may round its conversions towards zero.
vec4 nearest_f16(vec4 v) {
    return uintBitsToFloat((floatBitsToUint(v) + 0x1000u) & 0xffffe000u);
}

// One word of a row or a column. All terms after the first four are zero.
uvec4 feature_word(vec4 features, uint word) {
    features = nearest_f16(features);
    return word == 0u ? uvec4(packHalf2x16(features.xy), packHalf2x16(features.zw), 0u, 0u) : uvec4(0u);
}

void load_axis(uint k, vec3 axis, float offset, inout LeftMatrix features[BLOCKS]) {
    // No centre is as far out as 2, so this only brings the ray nearer. It keeps every sum in f16's range.
    offset = clamp(offset, -2.0, 2.0);
    [[unroll]] for (uint word = 0u; word < TERM_WORDS; word++) {
        ray_rows[first_word() + row_of(k) * TERM_WORDS + word] = feature_word(vec4(axis, offset), word);
    }
    wait_for_subgroup();
    [[unroll]] for (uint block = k * BLOCKS / RAYS; block < (k + 1u) * BLOCKS / RAYS; block++) {
        coopMatLoad(features[block], ray_rows, first_word() + block * ROWS * TERM_WORDS, TERM_WORDS, gl_CooperativeMatrixLayoutRowMajor);
    }
    wait_for_subgroup();
}

void follow(uint k, Ray ray) {
    Sight sight = take_sight(ray);
    sights[k] = sight;
    load_axis(k, vec3(sight.across.xy, 0.0), sight.across.z, across_features);
    load_axis(k, sight.up.xyz, sight.up.w, up_features);
}

void stage(uint slot, vec3 a, vec3 b, vec3 c) {
    vec4 sphere = sphere_around(a, b, c);
    stage_bound(slot, sphere);
    float radius = sphere.w + FEATURE_MARGIN * length(sphere.xyz) + FLUSH_MARGIN;
    float scale = nearest_f16(vec4(SCALED_RADIUS / radius)).x;
    uint column = slot % RUN * COLUMNS + slot / RUN;
    [[unroll]] for (uint word = 0u; word < TERM_WORDS; word++) {
        triangle_features[column * TERM_WORDS + word] = feature_word(vec4(sphere.xyz * scale, scale), word);
    }
}

// Leaves an f16 for each ray and run: 0 if a triangle of the run has passed, and else 2.
void mark_runs() {
    Marks marks[BLOCKS];
    [[unroll]] for (uint block = 0u; block < BLOCKS; block++) marks[block] = fresh_marks();
    [[dont_unroll]] for (uint turn = 0u; turn < RUN; turn += UNROLL) {
        [[unroll]] for (uint step = 0u; step < min(UNROLL, RUN); step++) {
            RightMatrix columns;
            coopMatLoad(columns, triangle_features, (turn + step) * COLUMNS * TERM_WORDS, TERM_WORDS, gl_CooperativeMatrixLayoutColumnMajor);
            [[unroll]] for (uint block = 0u; block < BLOCKS; block++) {
                clear_where_small(marks[block], multiply(across_features[block], columns), multiply(up_features[block], columns));
            }
        }
    }
    [[unroll]] for (uint block = 0u; block < BLOCKS; block++) {
        coopMatStore(matrix_of(marks[block]), ray_rows, first_word() + block * ROWS * COLUMN_WORDS, COLUMN_WORDS, gl_CooperativeMatrixLayoutRowMajor);
    }
    wait_for_subgroup();
}

// Bit k × COLUMNS + c is set if ray k has a candidate in run c.
uint marked_runs(uint count) {
    uint runs = 0u, present = (1u << ((count + RUN - 1u) / RUN)) - 1u;
    [[unroll]] for (uint k = 0u; k < RAYS; k++) {
        [[unroll]] for (uint word = 0u; word < COLUMN_WORDS; word++) {
            uvec4 marks = ray_rows[first_word() + row_of(k) * COLUMN_WORDS + word];
            // This has the even runs in its low half and the odd ones in its high half.
            uint halves = (marks.x >> 14) + (marks.y >> 12) + (marks.z >> 10) + (marks.w >> 8);
            runs |= (~(halves | (halves >> 15)) & (present >> (8u * word)) & 0xffu) << (k * COLUMNS + 8u * word);
        }
    }
    return runs;
}

void visit_tile(uint first, uint count) {
    mark_runs();
    for (uint runs = marked_runs(count); runs != 0u; runs &= runs - 1u) {
        uint k = findLSB(runs) / COLUMNS, slot = findLSB(runs) % COLUMNS * RUN, rejected = 0u;
        Sight sight = sights[k];
        [[unroll]] for (uint back = 1u; back <= RUN; back++) {
            rejected = (rejected << 1) + (floatBitsToUint(screen(sight, slot + RUN - back)) >> 31);
        }
        enqueue(k, first + slot, ~rejected & ((1u << min(count - slot, RUN)) - 1u));
    }
}
