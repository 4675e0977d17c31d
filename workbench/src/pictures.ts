// The two pictures, their sliders, and the ray of the chosen pixel.
import type { Attempt, Painting } from '../judge/raygauge';
import { element } from './dom';
import type { Runner } from './runner';

const { width, height } = element<HTMLCanvasElement>('given');
const ARROWS: Record<string, [number, number]> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function paint(id: string, bytes: Uint8Array): void {
  const image = new ImageData(new Uint8ClampedArray(bytes), width, height);
  element<HTMLCanvasElement>(id).getContext('2d')?.putImageData(image, 0, 0);
}

/** A slider holds a power of ten. The lowest offset is none. */
function readSlider(id: 'scale' | 'offset'): number {
  const slider = element<HTMLInputElement>(id);
  const value = id === 'offset' && slider.valueAsNumber === 0 ? 0 : Number((10 ** slider.valueAsNumber).toPrecision(2));
  const text = value.toLocaleString('en', { maximumSignificantDigits: 2 });
  slider.ariaValueText = text;
  (slider.nextElementSibling as HTMLOutputElement).value = text;
  return value;
}

export class Pictures {
  private painting?: Painting;
  private pixel?: [number, number];
  private painter?: { attempt: Attempt; runner: Runner };
  private isStale = false;
  private drawing?: Promise<void>;

  constructor() {
    for (const id of ['scale', 'offset'] as const) {
      readSlider(id);
      element(id).addEventListener('input', () => {
        readSlider(id);
        void this.redraw();
      });
    }
    const showMarks = element<HTMLInputElement>('show-marks');
    showMarks.addEventListener('change', () => (element('marks').hidden = !showMarks.checked));
    for (const picture of document.querySelectorAll<HTMLElement>('.picture')) {
      picture.addEventListener('click', ({ clientX, clientY }) => {
        const box = picture.getBoundingClientRect();
        this.choose(((clientX - box.left) / box.width) * width, ((clientY - box.top) / box.height) * height);
      });
      picture.addEventListener('keydown', (event) => {
        if (!(event.key in ARROWS)) return;
        event.preventDefault();
        const [right, down] = ARROWS[event.key].map((step) => step * (event.shiftKey ? 10 : 1));
        const [x, y] = this.pixel ?? [width / 2, height / 2];
        this.choose(x + right, y + down);
      });
    }
  }

  /** Without a painter, nothing more is drawn. */
  async show(painter?: { attempt: Attempt; runner: Runner }): Promise<void> {
    this.painter = painter;
    if (painter) await this.redraw();
  }

  /** A slider can move faster than pictures are drawn, so only its last place counts. */
  private redraw(): Promise<void> {
    this.isStale = true;
    const drawAll = async () => {
      element('drawing').ariaBusy = 'true';
      while (this.isStale) {
        this.isStale = false;
        await this.draw();
      }
      element('drawing').ariaBusy = 'false';
    };
    return (this.drawing ??= drawAll().finally(() => (this.drawing = undefined)));
  }

  private async draw(): Promise<void> {
    if (!this.painter) return;
    const painting = this.painter.attempt.painting(readSlider('scale'), readSlider('offset'));
    const outcome = await this.painter.runner.ask(painting.questions());
    if (outcome.kind === 'stopped') return painting.free();
    this.painting?.free();
    this.painting = painting;
    const painted = painting.answer(outcome.kind === 'replies' ? outcome.replies : new Float32Array());
    paint('truth', painting.truth());
    paint('given', painted.given);
    paint('marks', painted.marks);
    element('caption').textContent = painted.caption;
    painted.free();
    element('drawing').hidden = false;
    if (this.pixel) this.choose(...this.pixel);
  }

  private choose(across: number, down: number): void {
    const within = (value: number, size: number) => Math.min(Math.max(Math.floor(value), 0), size - 1);
    const [x, y] = (this.pixel = [within(across, width), within(down, height)]);
    for (const { style } of document.querySelectorAll<HTMLElement>('.cursor')) {
      style.left = `${(100 * (x + 0.5)) / width}%`;
      style.top = `${(100 * (y + 0.5)) / height}%`;
    }
    element('pixel-heading').textContent = `The ray of pixel ${x}, ${y}`;
    element('pixel').innerHTML = this.painting?.explain(y * width + x) ?? '';
  }
}
