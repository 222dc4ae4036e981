import type { Edge, Panel, PanelGene } from '@benchmint/schemas';
import type { Row } from '@benchmint/tables';
import { isWrong, realCall, stratumOf } from './label-edges';
import type { PanelPlan } from './plan-panels';
import { countEdge, type Tally } from './tally';

/** Reads the substrate once, and keeps only the edges that the plans name. */
export async function drawPanels(
  edges: AsyncIterable<Row<Edge>> | Iterable<Row<Edge>>,
  plans: readonly PanelPlan[],
): Promise<Panel[]> {
  const draws = new Map(
    plans.map(({ perturbation, slots }) => [
      perturbation,
      {
        positions: new Map(slots.map((slot, position) => [slot, position])),
        genes: new Array<PanelGene>(slots.length),
      },
    ]),
  );
  const seen: Tally = new Map();
  for await (const { values: edge } of edges) {
    const draw = draws.get(edge.perturbation);
    const position = draw?.positions.get(countEdge(seen, edge));
    if (draw && position !== undefined) draw.genes[position] = toPanelGene(edge);
  }
  return [...draws].map(([perturbation, { genes }]) => ({
    perturbation,
    n_panel: genes.length,
    n_wrong: genes.filter(({ fm_correct }) => !fm_correct).length,
    panel: genes,
  }));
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
