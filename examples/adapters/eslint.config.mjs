import js from '@eslint/js';

export default [{ ignores: ['crates'] }, js.configs.recommended];
