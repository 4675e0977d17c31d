// --tracer 'three-mesh-bvh=node with_three_mesh_bvh.mjs {scene} {rays} {hits} {times} {query} {cull}'
// It needs: npm install three three-mesh-bvh
import console from 'node:console';
import { readFileSync, writeFileSync } from 'node:fs';
import { performance } from 'node:perf_hooks';
import process from 'node:process';

import { BufferGeometry, DoubleSide, Float32BufferAttribute, FrontSide, Ray, Vector3 } from 'three';
import { MeshBVH } from 'three-mesh-bvh';

const SAMPLES = 7;
const [scenePath, raysPath, hitsPath, timesPath, ...words] = process.argv.slice(2);
const rowsOf = (path) => readFileSync(path, 'utf8').trim().split('\n').map((line) => line.split(/[ ,]/));
const numbers = (row) => row.slice(1).map(Number);

function unsupported(reason) {
  console.error(reason);
  process.exit(77);
}

function timed(work) {
  const start = performance.now();
  return [work(), performance.now() - start];
}

// three.js wants a direction of length 1, so its distances are t times the length.
const rays = rowsOf(raysPath).slice(1).map(numbers).map(([ox, oy, oz, dx, dy, dz, tMin, tMax]) => {
  const direction = new Vector3(dx, dy, dz);
  const length = direction.length();
  const ray = new Ray(new Vector3(ox, oy, oz), direction.normalize());
  return { ray, length, near: tMin * length, far: tMax * length };
});
if (rays.some(({ near }) => near < 0)) unsupported("three.js finds nothing behind a ray's origin");
if (words.includes('shadow')) unsupported('three-mesh-bvh has no call for shadow rays');

// The build reorders the triangles, so a hit's `faceIndex` is not our number. It leaves the vertices
// in place, so with three of its own for each triangle, a hit's first vertex tells which that is.
const scene = rowsOf(scenePath);
const [vertices, faces] = ['v', 'f'].map((kind) => scene.filter((row) => row[0] === kind).map(numbers));
const corners = faces.flat().flatMap((vertex) => vertices[vertex - 1]);
const geometry = new BufferGeometry().setAttribute('position', new Float32BufferAttribute(corners, 3));
const [tree, buildMs] = timed(() => new MeshBVH(geometry));

const side = words.includes('back') ? FrontSide : DoubleSide;
const isCount = words.includes('crossings');
const closest = ({ ray, near, far }) => tree.raycastFirst(ray, side, near, far);
const count = ({ ray, near, far }) => tree.raycast(ray, side, near, far).length;
const traceAll = () => rays.map(isCount ? count : closest);
const lines = traceAll().map((hit, number) => {
  if (isCount) return `${number},${hit}\n`;
  if (!hit) return `${number},,,,\n`;
  return `${number},${hit.face.a / 3},${hit.distance / rays[number].length},${hit.barycoord.y},${hit.barycoord.z}\n`;
});
const traceMs = Array.from({ length: SAMPLES }, () => timed(traceAll)[1]);
writeFileSync(hitsPath, `ray,${isCount ? 'count' : 'primitive,t,u,v'}\n${lines.join('')}`);
writeFileSync(timesPath, JSON.stringify({ build_ms: buildMs, trace_ms: traceMs, device: 'cpu', threads: 1 }));
