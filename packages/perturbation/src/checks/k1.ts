import type { Finding } from '@benchmint/release';
import type { Baselines } from '@benchmint/schemas';
import { K1_MIN_GAP, outcomeOf, type PanelOutcome } from '../baselines';
import type { PanelPlan } from '../plan-panels';

export const K1 = 'k1-failed';

export function checkK1({ k1 }: Baselines, file: string): Finding | undefined {
  if (k1.passed) return undefined;
  const message = `the oracle leads random verification by ${k1.gap.toFixed(3)}, below ${K1_MIN_GAP}, so choosing what to verify hardly pays`;
  return { check: K1, severity: 'error', file, message };
}

/** Enough for K1, which never looks at magnitudes, when there is no panels file to read. */
export function plannedOutcome({ slots }: PanelPlan): PanelOutcome {
  return outcomeOf(slots.map((slot) => ({ fm_correct: slot > 0, fm_log2FC: null })));
}
