// Multiplies matrices as the `matrix` loop does, so that the host can see how the device rounds them.
// Each workgroup is one subgroup. It reads a left matrix and a right one, and writes their product
// and then its marks.

#include "matrices.glsl"

layout(local_size_x = SUBGROUP_SIZE) in;
layout(std430, set = 0, binding = 0) readonly buffer Questions { uvec4 factors[]; };
layout(std430, set = 0, binding = 1) writeonly buffer Answers { uvec4 answers[]; };

void main() {
    uint question = gl_WorkGroupID.x * (ROWS + COLUMNS) * TERM_WORDS, answer = gl_WorkGroupID.x * 2u * ROWS * COLUMN_WORDS;
    LeftMatrix left;
    RightMatrix right;
    coopMatLoad(left, factors, question, TERM_WORDS, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(right, factors, question + ROWS * TERM_WORDS, TERM_WORDS, gl_CooperativeMatrixLayoutColumnMajor);

    ProductMatrix product = multiply(left, right);
    Marks marks = fresh_marks();
    clear_where_small(marks, product, product);
    coopMatStore(product, answers, answer, COLUMN_WORDS, gl_CooperativeMatrixLayoutRowMajor);
    coopMatStore(matrix_of(marks), answers, answer + ROWS * COLUMN_WORDS, COLUMN_WORDS, gl_CooperativeMatrixLayoutRowMajor);
}
