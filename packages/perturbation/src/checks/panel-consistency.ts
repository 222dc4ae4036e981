import type { Panel } from '@benchmint/schemas';
import { stratumOf } from '../label-edges';
import { findMiscounts } from '../panel-counts';

/** Where a panel contradicts itself. */
export function* findInconsistencies(panel: Panel): Generator<{ gene?: string; message: string }> {
  for (const message of findMiscounts(panel)) yield { message };
  const seen = new Set<string>();
  for (const { gene, fm_call, real_call, fm_correct, stratum } of panel.panel) {
    const calls = `fm_call is ${fm_call} and real_call is ${real_call}`;
    if (seen.has(gene)) yield { gene, message: 'the gene is in the panel twice' };
    if (fm_correct !== (fm_call === real_call))
      yield { gene, message: `fm_correct is ${fm_correct}, but ${calls}` };
    if (stratum !== stratumOf(fm_call, real_call))
      yield { gene, message: `stratum is ${stratum}, but ${calls}` };
    seen.add(gene);
  }
}
