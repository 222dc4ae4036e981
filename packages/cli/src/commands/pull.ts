import { loadRecipe, pullRecipe, readCardText } from '@benchmint/release';
import { digestText } from '@benchmint/sources';
import { KINDS } from '../kinds';
import { type PullFlags, pullOptions } from '../pull-options';
import { counted, print, printJson } from '../terminal';

export async function run(recipe: string, flags: PullFlags): Promise<void> {
  const loaded = await loadRecipe(recipe, KINDS);
  const pulled = await pullRecipe(loaded, pullOptions(flags));
  // No path of this machine: Nx takes this output as part of the key of a cached build.
  const sources = pulled.map(({ name, location, bytes, sha256, member }) => ({
    name,
    location,
    bytes,
    sha256,
    member,
  }));
  if (flags.json) {
    printJson({ sources, cardSha256: digestText(await readCardText(loaded)) });
    return;
  }
  for (const { name, bytes, sha256 } of sources)
    print(`${name}: ${counted(bytes, 'byte')}, sha256 ${sha256}`);
}
