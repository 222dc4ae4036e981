import { InputError, unreadable } from '@benchmint/errors';
import { readFile, stat } from 'node:fs/promises';

const MAX_MEGABYTES = 10;

/** A file that a person wrote, with the same line ends whichever system it was saved on. */
export async function readRecipeText(path: string): Promise<string> {
  const stats = await stat(path).catch((error: unknown) => {
    throw unreadable(path, error);
  });
  if (stats.size > MAX_MEGABYTES * 1024 * 1024) {
    throw new InputError(`${path}: over the limit of ${MAX_MEGABYTES} MB. Is it the right file?`);
  }
  const bytes = await readFile(path).catch((error: unknown) => {
    throw unreadable(path, error);
  });
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw new InputError(`${path}: the text is not UTF-8. Save it as UTF-8.`);
  }
}
