import js from '@eslint/js';
import typescript from 'typescript-eslint';

export default [
  { ignores: ['judge'] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  // These run in the page.
  { files: ['test/*'], languageOptions: { globals: { document: 'readonly', getComputedStyle: 'readonly', localStorage: 'readonly' } } },
];
