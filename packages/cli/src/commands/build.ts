import { buildRelease, findPublishBlockers, loadRecipe } from '@benchmint/release';
import { type ComputeFlags, computeOptions } from '../compute-options';
import { describeRelease } from '../describe-release';
import { KINDS } from '../kinds';
import { type PullFlags, pullOptions } from '../pull-options';
import { counted, print, printJson, printNote, shellWord } from '../terminal';

export async function run(
  recipe: string,
  flags: PullFlags & ComputeFlags & { out?: string; updateManifest?: boolean },
): Promise<void> {
  const loaded = await loadRecipe(recipe, KINDS);
  const compute = computeOptions(flags);
  if (compute.slurm && !measuresCells(loaded.recipe.parameters))
    printNote(`warning: ${recipe} measures no effects from cells, so nothing goes to Slurm.`);
  const { out, manifest } = await buildRelease(loaded, {
    ...pullOptions(flags),
    compute,
    out: flags.out,
    updateManifest: flags.updateManifest,
  });
  for (const { source, reason } of findPublishBlockers(manifest.sources)) {
    printNote(`Not for publication, because of the source "${source}": ${reason}.`);
  }
  if (flags.json) {
    printJson({ out, manifest });
    return;
  }
  print(`Built ${describeRelease(manifest)} in ${out}`);
  for (const { path, rows } of manifest.files)
    if (rows !== undefined) print(`  ${path}: ${counted(rows, 'row')}`);
  for (const { file, rows, reason } of manifest.dropped)
    print(`  dropped from ${file}: ${counted(rows, 'row')}, ${reason}`);
  if (manifest.withdrawn.length > 0)
    print(`  withdrawn: ${counted(manifest.withdrawn.length, 'key')}`);
  print(`Next: benchmint validate ${shellWord(out)}`);
}

function measuresCells(parameters: unknown): boolean {
  const { cells, measured } = (parameters ?? {}) as Record<string, unknown>;
  return cells !== undefined && measured === undefined;
}
