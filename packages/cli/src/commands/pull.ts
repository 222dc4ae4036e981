import { loadRecipe, pullRecipe } from '@benchmint/release';
import { KINDS } from '../kinds';
import { type PullFlags, pullOptions } from '../pull-options';
import { counted, print, printJson } from '../terminal';

export async function run(recipe: string, flags: PullFlags): Promise<void> {
  const pulled = await pullRecipe(await loadRecipe(recipe, KINDS), pullOptions(flags));
  // No path of this machine: Nx takes this output as part of the key of a cached build.
  const sources = pulled.map(({ name, location, bytes, sha256, member }) => ({
    name,
    location,
    bytes,
    sha256,
    member,
  }));
  if (flags.json) {
    printJson({ sources });
    return;
  }
  for (const { name, bytes, sha256 } of sources)
    print(`${name}: ${counted(bytes, 'byte')}, sha256 ${sha256}`);
}
