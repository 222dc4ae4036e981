import { InputError } from '@benchmint/errors';
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Kind } from '../kind';
import { RECIPE_NAME } from './load-recipe';

/** Writes a kind's template into a folder, and returns the recipe's path. Nothing is overwritten. */
export async function initRecipe(kind: Kind, dir: string): Promise<string> {
  const files = Object.entries(kind.template());
  await mkdir(dir, { recursive: true });
  const present = new Set((await readdir(dir)).map((name) => name.toLowerCase()));
  const taken = files.map(([name]) => name).filter((name) => present.has(name.toLowerCase()));
  if (taken.length > 0) {
    throw new InputError(`${dir} already holds ${taken.join(', ')}. Choose another folder.`);
  }
  // The recipe goes last, so that it never stands without its inputs.
  files.sort(([a], [b]) => Number(a === RECIPE_NAME) - Number(b === RECIPE_NAME));
  for (const [name, text] of files) await writeFileAtomic(join(dir, name), text);
  return join(dir, RECIPE_NAME);
}
