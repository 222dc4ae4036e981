import type { Baselines, PanelGene, Score } from '@benchmint/schemas';
import { defaultRng, mean, roundHalfEven } from '@benchmint/stats';

export const K1_MIN_GAP = 0.1;
const BUDGETS = [0.1, 0.2, 0.3, 0.4, 0.5];
const RANDOM_REPEATS = 5;

/** All that a baseline needs of a panel: whether the model is wrong about each gene. */
export interface PanelOutcome {
  wrong: boolean[];
  /** The same, from the largest predicted effect to the smallest. */
  wrongByMagnitude: boolean[];
}

/** Chooses the genes to verify, and gives whether the model was wrong about each. */
type Policy = (panel: PanelOutcome) => boolean[];

export function outcomeOf(
  genes: readonly Pick<PanelGene, 'fm_correct' | 'fm_log2FC'>[],
): PanelOutcome {
  const byMagnitude = genes.toSorted(
    (a, b) => Math.abs(b.fm_log2FC ?? 0) - Math.abs(a.fm_log2FC ?? 0),
  );
  return {
    wrong: genes.map(({ fm_correct }) => !fm_correct),
    wrongByMagnitude: byMagnitude.map(({ fm_correct }) => !fm_correct),
  };
}

/** The scores of `vot baselines`. One random stream serves every policy, so their order matters. */
export function computeBaselines(panels: readonly PanelOutcome[], lam: number): Baselines {
  const rng = defaultRng(0n);
  const random: Policy = ({ wrong }) => rng.permute(wrong);
  const oracle: Policy = ({ wrong }) => wrong.filter(Boolean);
  const score = (policy: Policy, repeats = 1): Score =>
    scorePolicy(panels, policy, { lam, repeats });

  const policies = {
    'trust-all': score(() => []),
    'brute-force': score(({ wrong }) => wrong),
    oracle: score(oracle),
  };
  const frontier = Object.fromEntries(
    BUDGETS.map((budget) => [
      budget,
      {
        random: score(within(budget, random), RANDOM_REPEATS),
        fm_magnitude: score(within(budget, ({ wrongByMagnitude }) => wrongByMagnitude)),
        oracle_capped: score(within(budget, oracle)),
      },
    ]),
  );
  const mean_wrong_frac = mean(panels.map(({ wrong }) => count(wrong) / wrong.length));
  const oracle_acc = policies.oracle.accuracy;
  const random_acc = score(within(mean_wrong_frac, random), RANDOM_REPEATS).accuracy;
  const gap = oracle_acc - random_acc;
  const k1 = { mean_wrong_frac, oracle_acc, random_acc, gap, passed: gap >= K1_MIN_GAP };
  return { policies, frontier, k1, lam, n_panels: panels.length };
}

function within(budget: number, policy: Policy): Policy {
  return (panel) => policy(panel).slice(0, Math.max(1, roundHalfEven(budget * panel.wrong.length)));
}

function scorePolicy(
  panels: readonly PanelOutcome[],
  policy: Policy,
  { lam, repeats }: { lam: number; repeats: number },
): Score {
  const accuracies: number[] = [];
  const assayShares: number[] = [];
  const nets: number[] = [];
  for (const panel of panels) {
    const size = panel.wrong.length;
    for (let repeat = 0; repeat < repeats; repeat++) {
      const verified = policy(panel);
      const right = size - count(panel.wrong) + count(verified);
      accuracies.push(right / size);
      assayShares.push(verified.length / size);
      nets.push(right - lam * verified.length);
    }
  }
  return { accuracy: mean(accuracies), assays_per_gene: mean(assayShares), net: mean(nets) };
}

function count(flags: readonly boolean[]): number {
  return flags.reduce((total, flag) => total + Number(flag), 0);
}
