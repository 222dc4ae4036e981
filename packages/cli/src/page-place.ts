import { errorCode, InputError, unreadable } from '@benchmint/errors';
import { leavesFolder } from '@benchmint/release/report';
import { createReadStream } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { findEnclosingRelease, followLinks } from './enclosing-release';

const DOCTYPE = '<!doctype html>';

export interface PagePlace {
  /** The flag that gave the path. */
  flag: string;
  path: string;
  /** The files and folders that the command reads. */
  inputs: string[];
}

/** Stops a page from replacing anything but a page, or from becoming a stray file in a release. */
export async function refuseBadPlace({ flag, path, inputs }: PagePlace): Promise<void> {
  const refuse = (problem: string): InputError => new InputError(`${flag} ${path} ${problem}.`);
  if (/^\w{2,}:\/\//.test(path))
    throw refuse('is an address. Name a file on this machine, such as report.html');
  const real = await followLinks(path);
  const existing = await stat(real).catch((error: unknown) => {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw unreadable(`${flag} ${path}`, error);
  });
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
  // As with "--report *.csv", where the page's name is forgotten and the first table takes its place.
  if (existing?.isFile() && existing.size > 0 && !(await isPage(real)))
    throw refuse('would replace a file that is not a page. Name another, such as report.html');
}

async function isPage(path: string): Promise<boolean> {
  if (/\.html?$/i.test(path)) return true;
  const start = text(createReadStream(path, { end: DOCTYPE.length - 1 }));
  return (await start.catch(() => '')) === DOCTYPE;
}
