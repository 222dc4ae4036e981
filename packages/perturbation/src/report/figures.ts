import type { CheckedTable, CheckInput } from '@benchmint/release';
import type { FigureGroup } from '@benchmint/release/report';
import type { Baselines, Edge, Panel } from '@benchmint/schemas';
import { computeBaselines, outcomeOf, type PanelOutcome } from '../baselines';
import { drawPanels } from '../draw-panels';
import { DEFAULTS, type Parameters } from '../parameters';
import { planPanels } from '../plan-panels';
import { releasePaths } from '../release-paths';
import { edgeFigures } from './edge-figures';
import { frontierFigure } from './frontier-figure';

/** A group for each substrate, or for each file of panels where there is no substrate. */
export async function* figures(input: CheckInput<Parameters>): AsyncGenerator<FigureGroup> {
  const { tables, documents, parameters } = input;
  const settings = parameters ?? DEFAULTS;
  const score = (outcomes: PanelOutcome[]): Baselines | undefined =>
    outcomes.length > 0 ? computeBaselines(outcomes, settings.baselines.lam) : undefined;
  const substrates = tables.filter(({ role }) => role === 'substrate') as CheckedTable<Edge>[];

  for (const table of substrates) {
    const { figures, tally } = await edgeFigures(table);
    const name = /^substrates\/(.+)\.\w+$/.exec(table.name)?.[1] ?? '';
    const stored = documents.get(releasePaths(name, '').baselines) as Baselines | undefined;
    const panels = stored ? [] : await drawPanels(table, planPanels(tally, settings.panels));
    const baselines = stored ?? score(Array.from(panels, ({ panel }) => outcomeOf(panel)));
    const origin = stored ? 'As the release states it' : 'Computed by drawing panels afresh';
    yield {
      title: table.name,
      notes: [
        ...(table.isIntact()
          ? []
          : ['Rows that could not be read, or were rejected, are left out.']),
        ...(baselines ? [] : ['There is no accuracy–assay frontier, since there are no panels.']),
      ],
      figures: [...figures, ...(baselines ? [frontierFigure(baselines, origin)] : [])],
    };
  }
  if (substrates.length > 0) return;

  for (const table of tables.filter(({ role }) => role === 'panels') as CheckedTable<Panel>[]) {
    const outcomes: PanelOutcome[] = [];
    for await (const { values } of table) outcomes.push(outcomeOf(values.panel));
    const baselines = score(outcomes);
    yield {
      title: table.name,
      notes: ['Predictions and errors are drawn only from a substrate.'],
      figures: baselines ? [frontierFigure(baselines, 'Computed from this file')] : [],
    };
  }
}
