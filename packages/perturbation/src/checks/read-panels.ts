import type { CheckedTable, Finding, Reporter } from '@benchmint/release';
import type { Panel } from '@benchmint/schemas';
import { outcomeOf, type PanelOutcome } from '../baselines';
import { findInconsistencies } from './panel-consistency';
import { createPanelIndex, type PanelIndex } from './panel-index';

export interface ReadPanels {
  table: CheckedTable<Panel>;
  index: PanelIndex;
  outcomes: PanelOutcome[];
}

/** Checks each panel on its own, and keeps what the later checks need. */
export async function readPanels(
  table: CheckedTable<Panel>,
  report: Reporter,
): Promise<ReadPanels> {
  const index = createPanelIndex();
  const outcomes: PanelOutcome[] = [];
  for await (const row of table) {
    const place = { ...row, perturbation: row.values.perturbation };
    for (const problem of findInconsistencies(row.values)) {
      report.add(panelError('panel-inconsistent', table.name, place, problem));
    }
    index.add(row);
    outcomes.push(outcomeOf(row.values.panel));
  }
  return { table, index, outcomes };
}

export function panelError(
  check: string,
  file: string,
  { perturbation, row, line }: { perturbation: string; row: number; line: number },
  { gene, message }: { gene?: string; message: string },
): Finding {
  const subject = { perturbation, ...(gene !== undefined && { gene }) };
  return { check, severity: 'error', file, row, line, subject, message };
}
