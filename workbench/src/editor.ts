// The editor, which knows a text's language by its look and keeps the text across reloads.
import { javascript } from '@codemirror/lang-javascript';
import { StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { shader } from '@codemirror/legacy-modes/mode/clike';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { Compartment, EditorState } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { basicSetup } from 'codemirror';
import { recall, remember } from './storage';

const GLSL = StreamLanguage.define(shader);
const JAVASCRIPT = javascript();

export const isGlsl = (source: string): boolean => /^\s*(Hit|vec3|struct|#version)\s+\w+\s*[({=;,\n]/m.test(source);

export class Editor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, onChange: () => void) {
    const doc = recall('code') ?? SCRIPT_STARTER;
    const language = new Compartment();
    const languageOf = (source: string) => (isGlsl(source) ? GLSL : JAVASCRIPT);
    const extensions = [
      // It leaves the Tab key alone, so the keyboard can always leave the editor.
      basicSetup,
      lintGutter(),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': 'Your code' }),
      language.of(languageOf(doc)),
      EditorState.transactionExtender.of((change) => {
        const wanted = languageOf(change.newDoc.toString());
        return language.get(change.startState) === wanted ? null : { effects: language.reconfigure(wanted) };
      }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        remember('code', this.source);
        onChange();
      }),
    ];
    this.view = new EditorView({ doc, extensions, parent });
  }

  get source(): string {
    return this.view.state.doc.toString();
  }

  set source(insert: string) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert } });
  }

  /** Lines count from 1. Without one, the last error is cleared. */
  showError(line: number | undefined, message: string): void {
    const { state } = this.view;
    const lines = line ? [state.doc.line(Math.min(line, state.doc.lines))] : [];
    this.view.dispatch(setDiagnostics(state, lines.map(({ from, to }) => ({ from, to, severity: 'error', message }))));
  }
}
