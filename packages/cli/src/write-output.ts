import { explainSystemError, InputError, RunError } from '@benchmint/errors';
import { mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { findEnclosingRelease } from './enclosing-release';
import { printNote } from './terminal';

/** Stops `--out` from replacing an input, and warns if it changes a release. */
export async function refuseToOverwrite(
  inputs: string | readonly string[],
  out: string,
): Promise<void> {
  const [to, ...sources] = await Promise.all(
    [out, inputs].flat().map((path) => stat(path).catch(() => undefined)),
  );
  if (to?.isDirectory()) throw new InputError(`--out ${out} is a folder. Name a file.`);
  if (to && sources.some((from) => from?.ino === to.ino && from.dev === to.dev)) {
    throw new InputError(`--out ${out} is the input file. Name another.`);
  }
  const release = await findEnclosingRelease(out);
  if (release !== undefined) {
    printNote(
      `warning: --out ${out} is inside the release ${release}, which validates only with its own files. Name a file outside it.`,
    );
  }
}

/** Writes a command's result file, whole or not at all. */
export async function writeOutput(path: string, lines: readonly string[]): Promise<void> {
  const content = Buffer.concat(lines.map((line) => Buffer.from(line)));
  try {
    await mkdir(dirname(path), { recursive: true });
    // A pipe or a device such as /dev/null must be written to, not replaced.
    const isSpecial = (await stat(path).catch(() => undefined))?.isFile() === false;
    await (isSpecial ? writeFile : writeFileAtomic)(path, content);
  } catch (error) {
    const explained = explainSystemError(error, path);
    throw explained === undefined ? error : new RunError(explained);
  }
}
