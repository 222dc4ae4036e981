import type { Finding } from '@benchmint/release';
import type { PanelPlan } from '../plan-panels';
import { panelError, type ReadPanels } from './read-panels';

export const PANEL_DRAW = 'panel-not-as-drawn';

/**
 * Whether the panels are the ones that the substrate and the seed give. One changed edge shifts
 * every later draw, so only the first difference is worth reporting.
 */
export function checkDraw(
  { table, index }: ReadPanels,
  plans: readonly PanelPlan[],
): Finding | undefined {
  const panels = [...index.panels.values()];
  for (const [position, { perturbation, slots }] of plans.entries()) {
    const panel = panels[position];
    if (!index.panels.has(perturbation) || !panel) {
      const message = `there is no panel for it; the substrate gives ${plans.length} panels, and the file has ${panels.length}`;
      return {
        check: PANEL_DRAW,
        severity: 'error',
        file: table.name,
        subject: { perturbation },
        message,
      };
    }
    const found = index.genesOf(panel).map(({ slot }) => slot);
    if (panel.perturbation !== perturbation || String(found) !== String(slots)) {
      const message =
        'the substrate and the panel settings give another panel here; later ones may differ too';
      return panelError(PANEL_DRAW, table.name, panel, { message });
    }
  }
  const extra = panels[plans.length];
  const message = `the substrate gives only ${plans.length} panels, and the file has ${panels.length}`;
  return extra && panelError(PANEL_DRAW, table.name, extra, { message });
}
