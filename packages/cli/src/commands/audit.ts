import { auditFiles, chooseKind, loadRecipe } from '@benchmint/release';
import { KINDS } from '../kinds';
import { printFindings, type ReportFlags } from '../print-findings';
import type { PageDraft } from '../start-page';
import { counted, printNote } from '../terminal';

type Flags = ReportFlags & { recipe?: string; sheet?: string; report?: string };

const FILES_NAMED = 3;
/** The other kinds' checks have no parameters. */
const KINDS_WITH_THRESHOLDS = ['perturbation'];

export async function run(kindName: string, paths: string[], flags: Flags): Promise<void> {
  const page = await startPageIfAsked(paths, flags.report);
  const kind = chooseKind(page?.kinds ?? KINDS, kindName);
  const loaded = flags.recipe === undefined ? undefined : await loadRecipe(flags.recipe, [kind]);
  if (loaded && !KINDS_WITH_THRESHOLDS.includes(kind.name)) {
    printNote(
      `warning: --recipe changes nothing in an audit of ${kind.name} files. To check them as the recipe reads them, build it and validate the release.`,
    );
  }
  await printFindings(flags, async (report) => {
    const audited = [...new Set(paths)];
    await auditFiles({
      kind: loaded?.kind ?? kind,
      files: audited.map((path) => ({ path, name: path, sheet: flags.sheet })),
      parameters: loaded?.recipe.parameters,
      report: page?.copying(report) ?? report,
    });
    await page?.write({ title: `Audit of ${kind.name} files`, audited, strict: flags.strict });
    return audited.length > FILES_NAMED ? counted(audited.length, 'file') : audited.join(', ');
  });
  if (page) printNote(`Wrote the page ${flags.report}`);
}

async function startPageIfAsked(inputs: string[], path?: string): Promise<PageDraft | undefined> {
  if (path === undefined) return undefined;
  return (await import('../start-page')).startPage({ flag: '--report', path, inputs });
}
