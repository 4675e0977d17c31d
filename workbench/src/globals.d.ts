// build.js fills these in.
declare const WEBGL_WORKER: string;
declare const SCRIPT_STARTER: string;
declare const GLSL_STARTER: string;

declare module '*.wasm' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

/** The student's function, which harness.js calls. */
declare const hitTriangle: ((ray: CourseRay, triangle: object, tMin: number, tMax: number) => HitRecord | null) | undefined;
type AnyVector = { x?: number; y?: number; z?: number; 0: number; 1: number; 2: number };
type CourseRay = { origin: AnyVector; direction: AnyVector };
type HitRecord = { t: number; position: AnyVector; normal: AnyVector; barycentric: AnyVector };
