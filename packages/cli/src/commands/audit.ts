import { InputError } from '@benchmint/errors';
import { auditFiles, chooseKind, loadRecipe } from '@benchmint/release';
import { stat } from 'node:fs/promises';
import { KINDS } from '../kinds';
import { printFindings, type ReportFlags } from '../print-findings';
import type { PageDraft } from '../start-page';
import { counted, printNote } from '../terminal';

type Flags = ReportFlags & { recipe?: string; sheet?: string; report?: string };

const FILES_NAMED = 3;
/** The other kinds' checks have no parameters. */
const KINDS_WITH_THRESHOLDS = ['perturbation'];

export async function run(kindName: string, paths: string[], flags: Flags): Promise<void> {
  for (const path of paths) await refuseRelease(path);
  const page = await startPageIfAsked(paths, flags);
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

async function refuseRelease(path: string): Promise<void> {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  if (!isFolder && !path.startsWith('hf://')) return;
  throw new InputError(
    `${path}: this is ${isFolder ? 'a folder' : 'on the Hub'}, and audit takes table files. Name those, or check a whole release with "benchmint validate ${path}".`,
  );
}

async function startPageIfAsked(paths: string[], flags: Flags): Promise<PageDraft | undefined> {
  const { report: path, recipe } = flags;
  if (path === undefined) return undefined;
  // A recipe may be given by its folder, where a page is welcome.
  const recipeFile = recipe?.match(/\.(ya?ml|json)$/i)
    ? recipe
    : recipe && `${recipe}/pipeline.yaml`;
  const inputs = [...paths, ...(recipeFile ? [recipeFile] : [])];
  return (await import('../start-page')).startPage({ flag: '--report', path, inputs });
}
