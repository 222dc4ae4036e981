import { InputError } from '@benchmint/errors';
import { panelSchema } from '@benchmint/schemas';
import { openTable, requireValidRows, type Schema } from '@benchmint/tables';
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
  const panels = requireValidRows<CountedPanel>(await openTable({ path, schema: PANEL }), PANEL);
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
