// Runs a student's code in a worker, so that the page stays alive whatever the code does.

export type Outcome =
  | { kind: 'replies'; replies: Float32Array }
  | { kind: 'throws'; message: string; stack: string }
  | { kind: 'does-not-compile'; logs: string[] }
  | { kind: 'no-webgl' }
  | { kind: 'hangs' }
  | { kind: 'stopped' };

// It follows the student's code, whose lines must keep their numbers.
const SCRIPT_ENDING = `;addEventListener('message', ({ data }) => {
  try { postMessage({ kind: 'replies', replies: raygaugeAnswer(data) }); }
  catch (error) { postMessage({ kind: 'throws', message: String(error), stack: String(error?.stack) }); }
});`;

export class Runner {
  private readonly worker: Worker;
  private readonly address: string;
  /** What has ended it for good. */
  private end?: Outcome;
  private settle?: (outcome: Outcome) => void;

  constructor(programs: string[], isGlsl: boolean, private readonly seconds: number) {
    const code = isGlsl ? WEBGL_WORKER : programs[0] + SCRIPT_ENDING;
    this.address = URL.createObjectURL(new Blob([code], { type: 'text/javascript;charset=utf-8' }));
    this.worker = new Worker(this.address);
    this.worker.onmessage = ({ data }: MessageEvent<Outcome>) => this.settle?.(data);
    this.worker.onerror = (event) => {
      event.preventDefault();
      this.stop({ kind: 'throws', message: event.message, stack: `:${event.lineno}:${event.colno}` });
    };
    if (isGlsl) this.worker.postMessage(programs);
  }

  /** One at a time. */
  async ask(questions: Float32Array): Promise<Outcome> {
    if (this.end) return this.end;
    const timer = setTimeout(() => this.stop({ kind: 'hangs' }), 1000 * this.seconds);
    this.worker.postMessage(questions);
    const outcome = await new Promise<Outcome>((settle) => (this.settle = settle));
    clearTimeout(timer);
    return outcome;
  }

  stop(end: Outcome = { kind: 'stopped' }): void {
    this.end = end;
    this.worker.terminate();
    URL.revokeObjectURL(this.address);
    this.settle?.(end);
  }
}
