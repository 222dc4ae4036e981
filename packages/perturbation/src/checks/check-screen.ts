import type { CheckedTable, CheckInput } from '@benchmint/release';
import type { Panel, ScreenFacts } from '@benchmint/schemas';
import type { Parameters } from '../parameters';
import { releasePaths, SCREEN_FACTS_PATH, subsetPath } from '../release-paths';
import { checkSubset, SUBSET_CHECKS } from './cell-subset';
import type { OutlinedSubstrate } from './outline-substrate';
import { checkRegimes, REGIME_CHECK } from './screen-regimes';
import { checkScreenFacts, SCREEN_CHECKS } from './screen-checks';

/** The checks of a release whose substrates were built from a screen, and have been read. */
export async function checkScreen(
  { tables, documents, attachments, report }: CheckInput<Parameters>,
  parameters: Parameters,
  listed: ReadonlyMap<string, string>,
): Promise<void> {
  function lacks(file: string, role: string, checks: readonly string[]): void {
    const message = `the parameters call for it, but the manifest does not list it as ${role}`;
    if (listed.get(file) !== role)
      report.add({ check: 'file-missing', severity: 'error', file, message });
    for (const check of checks) report.skip({ check, file, reason: 'the file could not be read' });
  }

  const paths = parameters.substrates
    .filter(({ predictions }) => predictions)
    .map((substrate) => releasePaths(substrate.name, ''));
  const own = (role: 'substrate' | 'panels'): CheckedTable[] =>
    tables.filter(
      (table) =>
        table.role === role &&
        paths.some((its) => its[role] === table.name.replace(/(?<=^substrates\/.*\.)\w+$/, '')),
    );
  const substrates = own('substrate') as OutlinedSubstrate[];

  const facts =
    listed.get(SCREEN_FACTS_PATH) === 'screen' &&
    (documents.get(SCREEN_FACTS_PATH) as ScreenFacts | undefined);
  if (facts) {
    checkScreenFacts(facts, parameters, report);
    checkRegimes(facts, substrates, report);
  } else lacks(SCREEN_FACTS_PATH, 'screen', [...SCREEN_CHECKS, REGIME_CHECK]);

  if (!parameters.cells?.subset) return;
  const name = subsetPath(parameters.cells.source);
  const path = attachments?.get(name);
  if (path === undefined) {
    lacks(name, 'cells', SUBSET_CHECKS);
    return;
  }
  await checkSubset({
    ...{ file: { path, name }, parameters, report },
    substrates,
    panels: own('panels') as CheckedTable<Panel>[],
  });
}
