// The course's helpers and its loop, which stand before a student's JavaScript in every engine.
// src/course/reply.rs has the layouts of the questions and the replies.
/* global hitTriangle */

(() => {
  const REPLY = 16;
  const FOUND = 1;
  const UNREPORTED = 2;

  // Both v.x and v[0] work, and so do the methods of an array.
  class Vector {
    /** @param {number} x @param {number} y @param {number} z */
    constructor(x, y, z) { this.x = x; this.y = y; this.z = z; }
    get 0() { return this.x; }
    set 0(value) { this.x = value; }
    get 1() { return this.y; }
    set 1(value) { this.y = value; }
    get 2() { return this.z; }
    set 2(value) { this.z = value; }
    get length() { return 3; }
  }
  Object.setPrototypeOf(Vector.prototype, Array.prototype);
  /** @type {(x: number, y: number, z: number) => Vector} */
  const vector = (x, y, z) => new Vector(x, y, z);
  /** @type {((v: AnyVector) => number)[]} */
  const [x, y, z] = [(v) => v.x ?? v[0], (v) => v.y ?? v[1], (v) => v.z ?? v[2]];

  /** @type {(a: AnyVector, b: AnyVector) => number} */
  const dot = (a, b) => x(a) * x(b) + y(a) * y(b) + z(a) * z(b);
  /** @type {(v: AnyVector, factor: number) => Vector} */
  const times = (v, factor) => vector(x(v) * factor, y(v) * factor, z(v) * factor);
  /** @type {HitRecord | null} */
  let lastRecord = null;

  const helpers = {
    dot,
    /** @type {(a: AnyVector, b: AnyVector) => Vector} */
    subtract: (a, b) => vector(x(a) - x(b), y(a) - y(b), z(a) - z(b)),
    /** @type {(a: AnyVector, b: AnyVector) => Vector} */
    cross: (a, b) => vector(y(a) * z(b) - z(a) * y(b), z(a) * x(b) - x(a) * z(b), x(a) * y(b) - y(a) * x(b)),
    /** @type {(v: AnyVector) => Vector} */
    normalise: (v) => times(v, 1 / Math.sqrt(dot(v, v))),
    /** @type {(ray: CourseRay, t: number) => Vector} */
    pointOnRay: ({ origin: o, direction: d }, t) => vector(x(o) + t * x(d), y(o) + t * y(d), z(o) + t * z(d)),
    /** @type {(ray: CourseRay, t: number, position: AnyVector, outward: AnyVector, material: unknown, weights: AnyVector) => HitRecord} */
    makeHitRecord(ray, t, position, outward, material, barycentric) {
      const frontFace = dot(ray.direction, outward) < 0;
      const record = { t, position, normal: times(outward, frontFace ? 1 : -1), frontFace, material, barycentric };
      return (lastRecord = record);
    },
  };

  /** @type {(replies: Float32Array, at: number, state: number, triangle: number, record: HitRecord) => void} */
  const write = (replies, at, state, triangle, { t, barycentric, position, normal }) => {
    replies.set([state, triangle, t], at);
    [barycentric, position, normal].forEach((v, row) => replies.set(v ? [x(v), y(v), z(v)] : [0, 0, 0], at + 4 * (row + 1)));
  };

  /** @param {ArrayLike<number>} questions */
  function raygaugeAnswer(questions) {
    if (typeof hitTriangle !== 'function') throw new SyntaxError('it must define hitTriangle(ray, triangle, tMin, tMax)');
    const row = (/** @type {number} */ at) => vector(questions[4 * at], questions[4 * at + 1], questions[4 * at + 2]);
    const spare = (/** @type {number} */ at) => questions[4 * at + 3];
    const triangles = Array.from({ length: questions[0] }, (_, n) => (
      { a: row(3 * n + 1), b: row(3 * n + 2), c: row(3 * n + 3), material: spare(3 * n + 1) }
    ));
    const replies = new Float32Array(REPLY * questions[1]);
    for (let number = 0; number < questions[1]; number++) {
      const at = 1 + 3 * triangles.length + 2 * number;
      const ray = { origin: row(at), direction: row(at + 1) };
      let [state, tMax] = [0, spare(at + 1)];
      for (let n = 0; n < triangles.length; n++) {
        lastRecord = null;
        const hit = hitTriangle(ray, triangles[n], spare(at), tMax);
        const record = hit || (state === FOUND ? null : lastRecord);
        if (!record) continue;
        if (hit) tMax = hit.t;
        else if (state === UNREPORTED && record.t > replies[REPLY * number + 2]) continue;
        state = hit ? FOUND : UNREPORTED;
        write(replies, REPLY * number, state, n, record);
      }
    }
    return replies;
  }

  // A name that is imported and is no helper must fail when it is used. As `undefined` it would give wrong answers.
  const absent = (/** @type {string} */ name) => {
    const fail = () => { throw new ReferenceError(`${name} is imported, but is none of the course's helpers`); };
    return new Proxy(fail, { get: fail });
  };
  const imported = new Proxy(helpers, { get: (all, name) => Reflect.get(all, name) ?? absent(String(name)) });
  const quiet = () => {};
  const module = { exports: {} };
  const offered = { ...helpers, module, exports: module.exports, require: () => imported, window: globalThis, raygaugeAnswer };
  // A student's own function of the same name stays.
  Object.assign(globalThis, Object.fromEntries(Object.entries(offered).filter(([name]) => !(name in globalThis))));
  // A line for each of a million calls would stall the browser.
  Object.assign(globalThis, { console: new Proxy({}, { get: () => quiet }) });
})();
