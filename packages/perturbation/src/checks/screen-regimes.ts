import { quote } from '@benchmint/errors';
import type { Reporter } from '@benchmint/release';
import type { ScreenFacts } from '@benchmint/schemas';
import { SCREEN_FACTS_PATH } from '../release-paths';
import type { OutlinedSubstrate } from './outline-substrate';

export const REGIME_CHECK = 'regime-differs';

/** A trained perturbation that passes as held out would flatter its model. */
export function checkRegimes(
  { perturbations }: ScreenFacts,
  substrates: readonly OutlinedSubstrate[],
  report: Reporter,
): void {
  const regimes = new Map(perturbations.map(({ perturbation, regime }) => [perturbation, regime]));
  for (const substrate of substrates) {
    const reported = new Set<string>();
    for (const { row, line, values } of substrate.firstRows.values()) {
      const { perturbation, regime } = values;
      const recorded = regimes.get(perturbation);
      if (regime === recorded || reported.has(perturbation)) continue;
      reported.add(perturbation);
      report.add({
        ...{ check: REGIME_CHECK, severity: 'error', file: substrate.name, row, line },
        subject: { perturbation },
        message: `its regime is ${quote(regime)}, but ${SCREEN_FACTS_PATH} records ${recorded ? quote(recorded) : 'none'}`,
      });
    }
  }
}
