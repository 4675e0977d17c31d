// Takes the student's code through the exam whenever it changes. The judge writes all that is said of it, and escapes it.
import start, { Attempt } from '../judge/raygauge';
import judge from '../judge/raygauge_bg.wasm';
import { element } from './dom';
import { Editor, isGlsl } from './editor';
import { Pictures } from './pictures';
import { Runner } from './runner';
import { recall, remember } from './storage';

const PAUSE_MS = 400;

const ready = start({ module_or_path: judge });
const pictures = new Pictures();
const editor = new Editor(element('editor'), () => runIn(PAUSE_MS));
let timer: ReturnType<typeof setTimeout> | undefined;
let current: { attempt: Attempt; runner: Runner } | undefined;

function setStatus(text: string, isBusy: boolean): void {
  element('status').textContent = text;
  element('results').ariaBusy = String(isBusy);
}

function runIn(milliseconds: number): void {
  clearTimeout(timer);
  void pictures.show();
  current?.runner.stop();
  current?.attempt.free();
  current = undefined;
  setStatus('Running…', true);
  void ready.then(() => {
    clearTimeout(timer);
    timer = setTimeout(run, milliseconds);
  });
}

async function run(): Promise<void> {
  const hasGlsl = isGlsl(editor.source);
  const attempt = new Attempt(editor.source, hasGlsl);
  const own = (current = { attempt, runner: new Runner(attempt.programs(), hasGlsl, Attempt.seconds()) });
  const isKept = remember('running', 'yes');
  for (let questions; (questions = attempt.questions()); ) {
    const outcome = await own.runner.ask(questions);
    if (current !== own) return;
    if (outcome.kind === 'replies') attempt.answer(outcome.replies);
    else if (outcome.kind === 'throws') attempt.throws(outcome.message, outcome.stack);
    else if (outcome.kind === 'does-not-compile') attempt.does_not_compile(outcome.logs);
    else if (outcome.kind === 'no-webgl') attempt.lacks_webgl();
    else attempt.hangs();
  }
  remember('running', '');
  const feedback = attempt.feedback();
  element('summary').innerHTML = feedback.summary;
  element('checks').innerHTML = feedback.checks;
  element('checked').hidden = !feedback.runs;
  editor.showError(feedback.line, feedback.error);
  element('results').ariaBusy = 'false';
  if (feedback.runs) await pictures.show(own);
  else element('drawing').hidden = true;
  feedback.free();
  const warning = isKept ? '' : ' This browser does not let the page keep your code, so save it as a file.';
  if (current === own) setStatus(`Checked as ${hasGlsl ? 'GLSL' : 'JavaScript'}.${warning}`, false);
}

/** The code in the other language is kept for its return. */
function turnTo(wantsGlsl: boolean): void {
  const key = (glsl: boolean) => (glsl ? 'glsl' : 'javascript');
  const { source } = editor;
  if (!source.trim()) {
    editor.source = wantsGlsl ? GLSL_STARTER : SCRIPT_STARTER;
  } else if (isGlsl(source) !== wantsGlsl) {
    const isKept = remember(key(!wantsGlsl), source);
    if (isKept || confirm('This browser cannot keep your code. Replace it?')) {
      editor.source = recall(key(wantsGlsl)) ?? (wantsGlsl ? GLSL_STARTER : SCRIPT_STARTER);
    }
  }
}

function save(): void {
  const link = document.createElement('a');
  link.href = `data:application/octet-stream,${encodeURIComponent(editor.source)}`;
  link.download = isGlsl(editor.source) ? 'triangle.glsl' : 'triangle.js';
  link.click();
}

element('run').addEventListener('click', () => runIn(0));
element('save').addEventListener('click', save);
element('start-script').addEventListener('click', () => turnTo(false));
element('start-glsl').addEventListener('click', () => turnTo(true));
// A page that is left in an orderly way has not been brought down by its code.
addEventListener('pagehide', () => remember('running', ''));
if (recall('running')) setStatus('Your code did not finish last time, and may have used up the memory. Press Run to try it again.', false);
else runIn(0);
