import { InputError } from '@benchmint/errors';
import { panelSchema } from '@benchmint/schemas';
import { NoHeaderError, openTable, requireValidRows, type Schema } from '@benchmint/tables';
import { outcomeOf, type PanelOutcome } from './baselines';
import { type CountedPanel, findMiscounts } from './panel-counts';

const { n_panel, n_wrong, panel } = panelSchema.properties;
const { fm_correct, fm_log2FC } = panel.items.properties;

// Like `vot baselines`, this asks only for the fields that it uses.
const GENE: Schema = {
  type: 'object',
  required: ['fm_correct', 'fm_log2FC'],
  properties: { fm_correct, fm_log2FC },
};
const PANEL: Schema = {
  required: ['n_panel', 'n_wrong', 'panel'],
  properties: { n_panel, n_wrong, panel: { ...panel, items: GENE } },
};

export async function readPanelOutcomes(path: string): Promise<PanelOutcome[]> {
  const table = await openTable({ path, schema: PANEL }).catch((error: unknown) => {
    if (!(error instanceof NoHeaderError)) throw error;
    throw new InputError(
      `${path}: these are not panels, which are JSON Lines with n_panel, n_wrong and panel. To draw them from a substrate, run "benchmint panels".`,
    );
  });
  const panels = requireValidRows<CountedPanel>(table, PANEL);
  const outcomes: PanelOutcome[] = [];
  for await (const { line, values } of panels) {
    const [miscount] = findMiscounts(values);
    if (miscount)
      throw new InputError(`${path}, line ${line}: ${miscount}. Draw the panels again.`);
    outcomes.push(outcomeOf(values.panel));
  }
  if (outcomes.length === 0)
    throw new InputError(`${path}: there are no panels to score. Is it the right file?`);
  return outcomes;
}
