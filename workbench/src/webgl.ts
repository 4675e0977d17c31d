// The worker that runs GLSL. It is sent shaders to try in turn, and then questions. shaders/course/answer.frag reads those.
import type { Outcome } from './runner';

const WIDTH = 1024;
/** The numbers of a pixel, and the pixels of a reply. */
const FOUR = 4;
const COVER = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }`;

const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
let failure: Outcome | undefined;

/** Gives the compiler's log if it fails. */
function use(gl: WebGL2RenderingContext, source: string): string | undefined {
  const program = gl.createProgram();
  for (const [stage, text] of [[gl.VERTEX_SHADER, COVER], [gl.FRAGMENT_SHADER, source]] as const) {
    const shader = gl.createShader(stage) as WebGLShader;
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) return gl.getShaderInfoLog(shader) ?? '';
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) return gl.getProgramInfoLog(program) ?? '';
  gl.useProgram(program);
}

function compile(gl: WebGL2RenderingContext, shaders: string[]): Outcome | undefined {
  const logs = [];
  for (const source of shaders) {
    const log = use(gl, source);
    if (log === undefined) return;
    logs.push(log);
  }
  return { kind: 'does-not-compile', logs };
}

function answer(gl: WebGL2RenderingContext, questions: Float32Array): Outcome {
  const padded = new Float32Array(Math.ceil(questions.length / FOUR / WIDTH) * WIDTH * FOUR);
  padded.set(questions);
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, WIDTH, padded.length / FOUR / WIDTH, 0, gl.RGBA, gl.FLOAT, padded);

  const pixels = questions[1] * FOUR;
  const height = Math.ceil(pixels / WIDTH);
  const [target, frame] = [gl.createRenderbuffer(), gl.createFramebuffer()];
  gl.bindRenderbuffer(gl.RENDERBUFFER, target);
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA32UI, WIDTH, height);
  gl.bindFramebuffer(gl.FRAMEBUFFER, frame);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, target);
  gl.viewport(0, 0, WIDTH, height);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const bits = new Uint32Array(WIDTH * height * FOUR);
  gl.readPixels(0, 0, WIDTH, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, bits);
  gl.deleteTexture(texture);
  gl.deleteRenderbuffer(target);
  gl.deleteFramebuffer(frame);
  // Zeros that nothing drew would pass for misses.
  if (gl.getError() !== gl.NO_ERROR) return { kind: 'no-webgl' };
  return { kind: 'replies', replies: new Float32Array(bits.buffer, 0, pixels * FOUR) };
}

addEventListener('message', ({ data }: MessageEvent<string[] | Float32Array>) => {
  if (Array.isArray(data)) failure = gl ? compile(gl, data) : undefined;
  else postMessage(gl && !gl.isContextLost() ? (failure ?? answer(gl, data)) : { kind: 'no-webgl' });
});
