import { quote } from '@benchmint/errors';
import type { Edge, Panel, PanelGene } from '@benchmint/schemas';
import { createKeyIndex, type Row } from '@benchmint/tables';
import { realCall } from '../label-edges';
import type { Slot } from '../tally';
import { nearlyEqual } from './tolerance';

const FIELDS = [
  'fm_log2FC',
  'fm_call',
  'real_call',
  'regime',
  'raw_log2FC',
  'raw_se',
  'raw_q',
  'n_trt',
  'n_cntrl',
] as const;

export interface IndexedPanel {
  perturbation: string;
  row: number;
  line: number;
  genes: string[];
  /** Where in the substrate each gene was found; 0 until then. */
  slots: Int32Array;
  /** Each gene's FIELDS in turn: text by its place in a shared list, and null as NaN. */
  packed: Float64Array;
}

export interface PanelIndex {
  panels: ReadonlyMap<string, IndexedPanel>;
  add(row: Row<Panel>): void;
  /** Notes where a panel's gene stands in the substrate, and says how the two differ. */
  match(edge: Edge, slot: Slot): { panel: IndexedPanel; differences: string[] } | undefined;
}

/** Panels, packed so that a million of their genes can wait for the substrate to stream past. */
export function createPanelIndex(): PanelIndex {
  const panels = new Map<string, IndexedPanel>();
  const positions = createKeyIndex();
  const texts: string[] = [];
  const textIds = new Map<string, number>();

  function pack(value: PanelGene[(typeof FIELDS)[number]]): number {
    if (typeof value !== 'string') return value ?? NaN;
    if (!textIds.has(value)) textIds.set(value, texts.push(value) - 1);
    return textIds.get(value) ?? NaN;
  }

  return {
    panels,

    add({ row, line, values: { perturbation, panel } }) {
      const packed = Float64Array.from(
        panel.flatMap((gene) => FIELDS.map((field) => pack(gene[field]))),
      );
      const genes = panel.map(({ gene }) => gene);
      genes.forEach((gene, position) => positions.claim([perturbation, gene], position));
      panels.set(perturbation, {
        perturbation,
        row,
        line,
        genes,
        packed,
        slots: new Int32Array(genes.length),
      });
    },

    match(edge, slot) {
      const panel = panels.get(edge.perturbation);
      const position = positions.get([edge.perturbation, edge.gene]);
      if (!panel || position === undefined) return undefined;
      panel.slots[position] = slot;
      const differences: string[] = [];
      FIELDS.forEach((field, index) => {
        const expected = field === 'real_call' ? realCall(edge) : edge[field];
        const number = panel.packed[position * FIELDS.length + index] ?? NaN;
        const found =
          typeof expected === 'string' ? texts[number] : Number.isNaN(number) ? null : number;
        const same =
          typeof expected === 'number' ? nearlyEqual(expected, number) : expected === found;
        if (!same) differences.push(`${field} is ${quote(found)}, not ${quote(expected)}`);
      });
      return { panel, differences };
    },
  };
}
