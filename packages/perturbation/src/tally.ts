import type { Baselines, Edge } from '@benchmint/schemas';
import { isWrong } from './label-edges';
import type { PanelSettings } from './parameters';

export interface Pools {
  wrong: number;
  correct: number;
}

/** How many wrong and correct edges each perturbation has. It is all that the draw depends on. */
export type Tally = Map<string, Pools>;

/** An edge's place among its perturbation's edges: 1, 2… for correct ones, -1, -2… for wrong. */
export type Slot = number;

export type SubstrateFacts = NonNullable<Baselines['substrate']>;

export function countEdge(tally: Tally, edge: Edge): Slot {
  let pools = tally.get(edge.perturbation);
  if (!pools) tally.set(edge.perturbation, (pools = { wrong: 0, correct: 0 }));
  return isWrong(edge) ? -++pools.wrong : ++pools.correct;
}

export function isEligible({ wrong, correct }: Pools, settings: PanelSettings): boolean {
  return wrong >= settings.min_wrong && correct >= settings.min_correct;
}

/** Panels are enriched for wrong edges, so these say what K1 cannot: how the model really does. */
export function describeSubstrate(tally: Tally, settings: PanelSettings): SubstrateFacts {
  const all = [...tally.values()];
  const wrong = all.reduce((total, pools) => total + pools.wrong, 0);
  const edges = all.reduce((total, pools) => total + pools.correct, wrong);
  return {
    edges,
    wrong_fraction: wrong / edges,
    perturbations: all.length,
    eligible_share: all.filter((pools) => isEligible(pools, settings)).length / all.length,
  };
}
