// Joins the page, its scripts and the judge into one file. scripts/workbench builds the judge first.
import { readFileSync, writeFileSync } from 'node:fs';
import { argv } from 'node:process';
import { buildSync } from 'esbuild';

const MOST_BYTES = 3e6;

/** @type {(entry: string, define?: Record<string, string>) => string} */
const bundle = (entry, define) => buildSync({
  entryPoints: [entry],
  bundle: true,
  minify: true,
  write: false,
  target: 'es2022',
  loader: { '.wasm': 'binary' },
  define,
}).outputFiles[0].text;
/** @type {(path: string) => string} */
const read = (path) => readFileSync(path, 'utf8');

const texts = {
  WEBGL_WORKER: bundle('src/webgl.ts'),
  SCRIPT_STARTER: read('../examples/homework/triangle.js'),
  GLSL_STARTER: read('../examples/homework/triangle.glsl'),
};
/** @type {Record<string, string>} */
const parts = {
  style: bundle('src/style.css'),
  script: bundle('src/main.ts', Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, JSON.stringify(text)]))),
  licence: read('node_modules/codemirror/LICENSE').replaceAll('<', '&lt;'),
};
const page = read('src/page.html').replace(/\/\*(style|script|licence)\*\//g, (_, name) => parts[name]);
if (page.length >= MOST_BYTES) throw new Error(`the page has ${page.length} bytes, and the limit is ${MOST_BYTES}`);
writeFileSync(argv[2], page);
