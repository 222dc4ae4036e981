import type { Edge } from '@benchmint/schemas';
import { createTextIds } from './text-ids';

/** The numbers that a panel repeats of an edge. */
export const NUMBERS = ['fm_log2FC', 'raw_log2FC', 'raw_se', 'raw_q', 'n_trt', 'n_cntrl'] as const;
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
  const known = createTextIds();
  return {
    set(place, edge) {
      NUMBERS.forEach((field, at) => (numbers[NUMBERS.length * place + at] = edge[field] ?? NaN));
      TEXTS.forEach((field, at) => (ids[TEXTS.length * place + at] = known.idOf(edge[field])));
    },
    get(place) {
      const edge: Record<string, unknown> = {};
      NUMBERS.forEach((field, at) => {
        const value = numbers[NUMBERS.length * place + at];
        edge[field] = Number.isNaN(value) ? null : value;
      });
      TEXTS.forEach(
        (field, at) => (edge[field] = known.texts[ids[TEXTS.length * place + at] ?? -1]),
      );
      return edge as Packed;
    },
  };
}
