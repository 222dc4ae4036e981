import type { Panel, PanelGene } from '@benchmint/schemas';

export type CountedPanel = Pick<Panel, 'n_panel' | 'n_wrong'> & {
  panel: Pick<PanelGene, 'fm_correct' | 'fm_log2FC'>[];
};

/** Where a panel's stated counts are not those of its genes. */
export function findMiscounts({ n_panel, n_wrong, panel }: CountedPanel): string[] {
  const wrong = panel.filter(({ fm_correct }) => !fm_correct).length;
  return [
    n_panel === panel.length
      ? []
      : `n_panel is ${n_panel}, but the panel has ${panel.length} genes`,
    n_wrong === wrong ? [] : `n_wrong is ${n_wrong}, but ${wrong} of its genes are wrong`,
  ].flat();
}
