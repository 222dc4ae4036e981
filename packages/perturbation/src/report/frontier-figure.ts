import { digits, type Figure, percent, type Point } from '@benchmint/release/report';
import type { Baselines, Score } from '@benchmint/schemas';

const POLICIES = [
  ['random', 'random', 'muted'],
  ['fm_magnitude', 'largest predictions first', 'second'],
  ['oracle_capped', 'oracle', 'main'],
] as const;

export function frontierFigure(
  { policies, frontier, k1, n_panels }: Baselines,
  origin: string,
): Figure {
  const pointOf = (score: Score): Point => [100 * score.assays_per_gene, 100 * score.accuracy];
  return {
    type: 'lines',
    title: 'Accuracy–assay frontier',
    caption:
      `${origin}, over ${digits(n_panels)} panels. The oracle knows which calls are wrong. ` +
      `With assays for ${percent(k1.mean_wrong_frac)} of the genes, it reaches ` +
      `${percent(k1.oracle_acc)} and random verification ${percent(k1.random_acc)}.`,
    x: 'genes assayed (%)',
    y: 'accuracy (%)',
    series: POLICIES.map(([policy, name, tone]) => ({
      name,
      tone,
      points: [policies['trust-all'], ...Object.values(frontier).map((scores) => scores[policy])]
        .map(pointOf)
        .sort(([a], [b]) => a - b),
    })),
    marked: {
      name: 'fixed policies',
      points: [
        { at: pointOf(policies['trust-all']), label: 'trust all' },
        { at: pointOf(policies['brute-force']), label: 'assay all' },
      ],
    },
  };
}
