import { quote } from '@benchmint/errors';
import type { Edge, Panel, PanelGene } from '@benchmint/schemas';
import type { Row } from '@benchmint/tables';
import { realCall } from '../label-edges';
import { NUMBERS } from '../pack-edges';
import type { Slot } from '../tally';
import { createTextIds } from '../text-ids';
import { nearlyEqual } from './tolerance';

const TEXTS = ['fm_call', 'real_call', 'regime'] as const;
/** Each gene's integers: the ids of its name and its TEXTS, its place in the panel, and its slot. */
const [GENE, TEXT, POSITION, SLOT, WIDTH] = [0, 1, 2, 3, 4];

/** A panel's genes, in the order of their ids. */
export interface IndexedPanel {
  perturbation: string;
  row: number;
  line: number;
  /** Each gene's NUMBERS, with NaN for null. */
  numbers: Float64Array;
  integers: Int32Array;
}

export interface PanelIndex {
  panels: ReadonlyMap<string, IndexedPanel>;
  add(row: Row<Panel>): void;
  /** Notes where a panel's gene stands in the substrate, and says how the two differ. */
  match(edge: Edge, slot: Slot): { panel: IndexedPanel; differences: string[] } | undefined;
  /** A panel's genes in its own order. The slot is 0 for one that no edge has matched. */
  genesOf(panel: IndexedPanel): { gene: string; slot: Slot }[];
}

/** Panels, packed so that a million of their genes can wait for the substrate to stream past. */
export function createPanelIndex(): PanelIndex {
  const panels = new Map<string, IndexedPanel>();
  const known = createTextIds();
  const textOf = (id = -1): string => known.texts[id] ?? '';

  return {
    panels,

    add({ row, line, values: { perturbation, panel } }) {
      const numbers = new Float64Array(panel.length * NUMBERS.length);
      const integers = new Int32Array(panel.length * WIDTH);
      panel
        .map((gene, position) => ({ gene, position, id: known.idOf(gene.gene) }))
        .sort((a, b) => a.id - b.id)
        .forEach(({ gene, position, id }, at) => {
          numbers.set(
            NUMBERS.map((field) => gene[field] ?? NaN),
            at * NUMBERS.length,
          );
          integers.set([id, known.idOf(joinTexts(gene)), position], at * WIDTH);
        });
      panels.set(perturbation, { perturbation, row, line, numbers, integers });
    },

    match(edge, slot) {
      const panel = panels.get(edge.perturbation);
      const at = panel && findGene(panel.integers, known.find(edge.gene));
      if (!panel || at === undefined) return undefined;
      panel.integers[at * WIDTH + SLOT] = slot;
      const { fm_call, regime } = edge;
      const differences = [
        ...compareTexts(
          textOf(panel.integers[at * WIDTH + TEXT]),
          joinTexts({ fm_call, regime, real_call: realCall(edge) }),
        ),
        ...compareNumbers(panel.numbers.subarray(at * NUMBERS.length), edge),
      ];
      return { panel, differences };
    },

    genesOf({ integers }) {
      const genes = new Array<{ gene: string; slot: Slot }>(integers.length / WIDTH);
      for (let at = 0; at < integers.length; at += WIDTH) {
        genes[integers[at + POSITION] ?? 0] = {
          gene: textOf(integers[at + GENE]),
          slot: integers[at + SLOT] ?? 0,
        };
      }
      return genes;
    },
  };
}

function findGene(integers: Int32Array, id: number): number | undefined {
  let low = 0;
  for (let high = integers.length / WIDTH; low < high;) {
    const middle = (low + high) >>> 1;
    if ((integers[middle * WIDTH + GENE] ?? 0) < id) low = middle + 1;
    else high = middle;
  }
  return integers[low * WIDTH + GENE] === id ? low : undefined;
}

// The schema keeps line breaks out of all three.
function joinTexts({
  fm_call,
  real_call,
  regime,
}: Pick<PanelGene, (typeof TEXTS)[number]>): string {
  return `${fm_call}\n${real_call}\n${regime}`;
}

function compareTexts(found: string, expected: string): string[] {
  if (found === expected) return [];
  return TEXTS.flatMap((field, at) => {
    const [inPanel, inSubstrate] = [found, expected].map((joined) => joined.split('\n')[at]);
    return inPanel === inSubstrate ? [] : describe(field, inPanel, inSubstrate);
  });
}

function compareNumbers(numbers: Float64Array, edge: Edge): string[] {
  const differences: string[] = [];
  NUMBERS.forEach((field, at) => {
    const found = numbers[at] ?? NaN;
    const expected = edge[field];
    if (expected === null ? Number.isNaN(found) : nearlyEqual(found, expected)) return;
    differences.push(describe(field, Number.isNaN(found) ? null : found, expected));
  });
  return differences;
}

function describe(field: string, found: unknown, expected: unknown): string {
  return `${field} is ${quote(found)}, not ${quote(expected)}`;
}
