import { InputError } from '@benchmint/errors';
import { leavesFolder } from '@benchmint/release/report';
import { realpath, stat } from 'node:fs/promises';
import { relative } from 'node:path';
import { findEnclosingRelease, followLinks } from './enclosing-release';

export interface PagePlace {
  /** The flag that gave the path. */
  flag: string;
  path: string;
  /** The files and folders that the command reads. */
  inputs: string[];
}

/** Stops a page from replacing an input, or from becoming a stray file in a release. */
export async function refuseBadPlace({ flag, path, inputs }: PagePlace): Promise<void> {
  const refuse = (problem: string): InputError => new InputError(`${flag} ${path} ${problem}.`);
  const real = await followLinks(path);
  const existing = await stat(real).catch(() => undefined);
  if (existing?.isDirectory() || /[/\\]$/.test(path))
    throw refuse('is a folder. Name a file, such as report.html');
  const inside = (folder: string): InputError =>
    refuse(`is inside the release ${folder}, which must not change. Name a file outside it`);

  for (const input of inputs) {
    const stats = await stat(input).catch(() => undefined);
    if (stats?.isDirectory() && !leavesFolder(relative(await realpath(input), real)))
      throw inside(input);
    if (stats && stats.ino === existing?.ino && stats.dev === existing.dev)
      throw refuse(`is the input ${input}. Name another file`);
  }
  const release = await findEnclosingRelease(real);
  if (release !== undefined) throw inside(release);
}
