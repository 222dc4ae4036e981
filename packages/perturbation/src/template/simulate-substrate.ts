import type { Edge } from '@benchmint/schemas';
import { defaultRng } from '@benchmint/stats';
import { callPrediction, isPositive, isTestedNegative } from '../label-edges';
import { DEFAULTS } from '../parameters';

const REGIMES = ['single_seen', 'single_unseen'];

/** Made-up edges that obey the labelling rules, from a model that is right about two times in three. */
export function* simulateSubstrate(size: {
  perturbations: number;
  genes: number;
}): Generator<Edge> {
  const rng = defaultRng(1n);
  const between = (low: number, high: number): number => brief(low + (high - low) * rng.uniform());
  const { thresholds } = DEFAULTS;

  for (let perturbation = 1; perturbation <= size.perturbations; perturbation++) {
    const n_trt = Math.round(between(100, 500));
    for (let gene = 1; gene <= size.genes;) {
      const sign = rng.uniform() < 0.5 ? -1 : 1;
      const responds = rng.uniform() < 0.4;
      const predictsResponse = rng.uniform() < 0.68 ? responds : !responds;
      const raw_log2FC = sign * (responds ? between(0.2, 1.5) : between(0, 0.15));
      const raw_se = between(0.02, 0.1);
      const measurement = {
        raw_log2FC,
        raw_se,
        raw_q: brief(Math.exp(-((raw_log2FC / raw_se) ** 2) / 2)),
      };
      const positive = isPositive(measurement, thresholds);
      if (!positive && !isTestedNegative(measurement, thresholds)) continue;
      const fm_log2FC = sign * (predictsResponse ? between(0.3, 1.2) : between(0, 0.2));
      yield {
        perturbation: `SIMULATED_KO${perturbation}`,
        gene: `SIMULATED_GENE${gene++}`,
        fm_log2FC,
        fm_call: callPrediction(fm_log2FC, thresholds),
        real_label: positive ? 'POSITIVE' : 'TESTED_NEGATIVE',
        regime: REGIMES[perturbation % REGIMES.length] ?? '',
        ...measurement,
        n_trt,
        n_cntrl: 2000,
      };
    }
  }
}

function brief(value: number): number {
  return Number(value.toPrecision(4));
}
