import type { Edge } from '@benchmint/schemas';

const NUMBERS = ['fm_log2FC', 'raw_log2FC', 'raw_se', 'raw_q', 'n_trt', 'n_cntrl'] as const;
const TEXTS = ['gene', 'fm_call', 'real_label', 'regime'] as const;

type Packed = Pick<Edge, (typeof NUMBERS)[number] | (typeof TEXTS)[number]>;

export interface EdgePack {
  set(place: number, edge: Packed): void;
  get(place: number): Packed;
}

/** Room for `size` edges in 64 bytes each, outside the garbage-collected heap. */
export function createEdgePack(size: number): EdgePack {
  const numbers = new Float64Array(NUMBERS.length * size);
  const ids = new Int32Array(TEXTS.length * size);
  const texts: string[] = [];
  const idOfText = new Map<string, number>();
  return {
    set(place, edge) {
      NUMBERS.forEach((field, at) => (numbers[NUMBERS.length * place + at] = edge[field] ?? NaN));
      TEXTS.forEach((field, at) => {
        const text = edge[field];
        if (!idOfText.has(text)) idOfText.set(text, texts.push(text) - 1);
        ids[TEXTS.length * place + at] = idOfText.get(text) ?? -1;
      });
    },
    get(place) {
      const edge: Record<string, unknown> = {};
      NUMBERS.forEach((field, at) => {
        const value = numbers[NUMBERS.length * place + at];
        edge[field] = Number.isNaN(value) ? null : value;
      });
      TEXTS.forEach((field, at) => (edge[field] = texts[ids[TEXTS.length * place + at] ?? -1]));
      return edge as Packed;
    },
  };
}
