// The cooperative matrices that the `matrix` loop and its probe use. The host takes ROWS, COLUMNS,
// TERMS, SUBGROUP_SIZE and the type SUM from the device.

#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

#define LeftMatrix coopmat<float16_t, gl_ScopeSubgroup, ROWS, TERMS, gl_MatrixUseA>
#define RightMatrix coopmat<float16_t, gl_ScopeSubgroup, TERMS, COLUMNS, gl_MatrixUseB>
#define SumMatrix coopmat<SUM, gl_ScopeSubgroup, ROWS, COLUMNS, gl_MatrixUseAccumulator>
#define ProductMatrix coopmat<float16_t, gl_ScopeSubgroup, ROWS, COLUMNS, gl_MatrixUseAccumulator>

// In memory, a uvec4 holds eight f16 values. So many make a left row or a right column, and a product's row.
const uint TERM_WORDS = TERMS / 8u, COLUMN_WORDS = COLUMNS / 8u;

ProductMatrix multiply(LeftMatrix left, RightMatrix right) {
    return ProductMatrix(coopMatMulAdd(left, right, SumMatrix(0.0)));
}

// Marks are an invocation's share of a product, two f16 values to a word. Which elements it holds is
// not specified, but they are the same in every product.
const uint MARK_WORDS = ROWS * COLUMNS / SUBGROUP_SIZE / 2u;
struct Marks { uint words[MARK_WORDS]; };

// Every mark starts as 2, which in f16 is the top bit of the exponent alone.
Marks fresh_marks() {
    Marks marks;
    [[unroll]] for (uint word = 0u; word < MARK_WORDS; word++) marks.words[word] = 0x40004000u;
    return marks;
}

// A mark becomes 0 where x and y are both under 2 in size, since neither then has that bit.
void clear_where_small(inout Marks marks, ProductMatrix x, ProductMatrix y) {
    [[unroll]] for (uint i = 0u; i < 2u * MARK_WORDS; i += 2u) {
        marks.words[i / 2u] &= packFloat2x16(f16vec2(x[i], x[i + 1u])) | packFloat2x16(f16vec2(y[i], y[i + 1u]));
    }
}

ProductMatrix matrix_of(Marks marks) {
    ProductMatrix matrix = ProductMatrix(0.0);
    [[unroll]] for (uint i = 0u; i < 2u * MARK_WORDS; i++) matrix[i] = unpackFloat2x16(marks.words[i / 2u])[i % 2u];
    return matrix;
}
