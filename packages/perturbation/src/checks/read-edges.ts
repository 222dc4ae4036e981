import type { CheckedTable, Reporter } from '@benchmint/release';
import type { Edge } from '@benchmint/schemas';
import type { Thresholds } from '../parameters';
import { countEdge, type Tally } from '../tally';
import { EDGE_CHECKS } from './edge-checks';
import { panelError, type ReadPanels } from './read-panels';

export const PANEL_AGAINST_SUBSTRATE = 'panel-differs-from-substrate';

/** The one pass over a substrate: each edge against the thresholds, and against its panel. */
export async function readEdges(params: {
  substrate: CheckedTable<Edge>;
  panels: ReadPanels | undefined;
  thresholds: Thresholds;
  report: Reporter;
}): Promise<Tally> {
  const { substrate, panels, thresholds, report } = params;
  const tally: Tally = new Map();
  for await (const { row, line, values: edge } of substrate) {
    const { perturbation, gene } = edge;
    for (const { check, severity, inspect } of EDGE_CHECKS) {
      const message = inspect(edge, thresholds);
      if (message === undefined) continue;
      report.add({
        check,
        severity,
        file: substrate.name,
        row,
        line,
        subject: { perturbation, gene },
        message,
      });
    }
    const slot = countEdge(tally, edge);
    const match = panels?.index.match(edge, slot);
    if (panels && match?.differences.length) {
      const message = `${match.differences.join('; ')} as in row ${row} of ${substrate.name}`;
      report.add(
        panelError(PANEL_AGAINST_SUBSTRATE, panels.table.name, match.panel, { gene, message }),
      );
    }
  }
  return tally;
}

/** After a pass that saw every edge: the panels' genes that it did not meet. */
export function reportUnmatchedGenes(
  { table, index }: ReadPanels,
  substrateName: string,
  report: Reporter,
): void {
  const message = `${substrateName} has no such edge`;
  for (const panel of index.panels.values()) {
    // A gene that stands twice is matched only where it stands first.
    const seen = new Set<string>();
    for (const { gene, slot } of index.genesOf(panel)) {
      if (slot === 0 && !seen.has(gene)) {
        report.add(panelError(PANEL_AGAINST_SUBSTRATE, table.name, panel, { gene, message }));
      }
      seen.add(gene);
    }
  }
}
