import type { Edge, Panel, PanelGene } from '@benchmint/schemas';
import type { Row } from '@benchmint/tables';
import { isWrong, realCall, stratumOf } from './label-edges';
import { createEdgePack } from './pack-edges';
import type { PanelPlan } from './plan-panels';
import { countEdge, type Tally } from './tally';

/**
 * Reads the substrate once, and keeps only the edges that the plans name. They are packed, and each
 * pass over the result makes its panels anew.
 */
export async function drawPanels(
  edges: AsyncIterable<Row<Edge>> | Iterable<Row<Edge>>,
  plans: readonly PanelPlan[],
): Promise<Iterable<Panel>> {
  let size = 0;
  const draws = new Map(
    plans.map(({ perturbation, slots }) => {
      const lowest = slots.reduce((a, b) => Math.min(a, b));
      const highest = slots.reduce((a, b) => Math.max(a, b));
      const places = new Int32Array(highest - lowest + 1).fill(-1);
      for (const slot of slots) places[slot - lowest] = size++;
      return [perturbation, { lowest, places }];
    }),
  );
  const pack = createEdgePack(size);
  const seen: Tally = new Map();
  for await (const { values: edge } of edges) {
    const draw = draws.get(edge.perturbation);
    const place = draw?.places[countEdge(seen, edge) - draw.lowest] ?? -1;
    if (place >= 0) pack.set(place, edge);
  }
  return {
    *[Symbol.iterator]() {
      let place = 0;
      for (const { perturbation, slots } of plans) {
        const panel = slots.map(() => toPanelGene({ perturbation, ...pack.get(place++) }));
        const n_wrong = panel.filter(({ fm_correct }) => !fm_correct).length;
        yield { perturbation, n_panel: panel.length, n_wrong, panel };
      }
    },
  };
}

function toPanelGene(edge: Edge): PanelGene {
  const { gene, fm_log2FC, fm_call, regime, raw_log2FC, raw_se, raw_q, n_trt, n_cntrl } = edge;
  const real_call = realCall(edge);
  return {
    gene,
    fm_log2FC,
    fm_call,
    real_call,
    fm_correct: !isWrong(edge),
    stratum: stratumOf(fm_call, real_call),
    regime,
    raw_log2FC,
    raw_se,
    raw_q,
    n_trt,
    n_cntrl,
  };
}
