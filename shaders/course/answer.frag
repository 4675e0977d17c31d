// Answers a paper of the course in WebGL 2, which has no buffers. Each ray has four pixels in a row, one for each column
// of its reply. They are integers, because every device can draw into those.

uniform highp sampler2D raygauge_questions;
out highp uvec4 raygauge_column;

vec4 raygauge_question(int row) {
    int width = textureSize(raygauge_questions, 0).x;
    return texelFetch(raygauge_questions, ivec2(row % width, row / width), 0);
}

void main() {
    int pixel = int(gl_FragCoord.y) * textureSize(raygauge_questions, 0).x + int(gl_FragCoord.x);
    mat4 reply = raygauge_answer(min(pixel / 4, int(raygauge_question(0).y) - 1));
    raygauge_column = floatBitsToUint(reply[pixel % 4]);
}

// Vulkan's GLSL has these, and WebGL's does not.
#define precise
#define fma(a, b, c) ((a) * (b) + (c))
