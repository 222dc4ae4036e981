import { errorCode, InputError, unreadable } from '@benchmint/errors';
import { compileSchema, parseStrictJson, type Schema } from '@benchmint/tables';
import { readFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';

export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export async function writeJsonFile(path: string, value: unknown): Promise<void> {
  await writeFileAtomic(path, formatJson(value));
}

/** A file that benchmint keeps for the user, such as a lock; undefined if there is none yet. */
export async function readJsonFile<Shape>(
  path: string,
  schema: Schema,
): Promise<Shape | undefined> {
  let bytes: Buffer;
  try {
    bytes = await readFile(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw unreadable(path, error);
  }
  const parsed = parseStrictJson(new TextDecoder().decode(bytes));
  const problem = parsed.problem ?? compileSchema(schema)(parsed.value)[0]?.message;
  if (problem === undefined) return parsed.value as Shape;
  throw new InputError(
    `${path}: ${problem}. Restore it from version control, or upgrade benchmint if a newer one wrote it.`,
  );
}
