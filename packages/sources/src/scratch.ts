import { errorCode } from '@benchmint/errors';
import { randomUUID } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { digestText } from './digest';

// Caches and outputs are shared between runs, and on a cluster between hosts. Work in progress is
// named after its owner, so that a later run can tell what was abandoned from what is in use.
function prefix(stem: string): string {
  return `${stem}.partial-${digestText(hostname()).slice(0, 8)}-`;
}

/** A new path in `dir` for unfinished work. */
export function scratchPath(dir: string, stem: string): string {
  return join(dir, `${prefix(stem)}${process.pid}-${randomUUID().slice(0, 8)}`);
}

/** The scratch paths of this host whose process has ended. */
export async function abandonedScratch(dir: string, stem: string): Promise<string[]> {
  const start = prefix(stem);
  return (await readdir(dir))
    .filter((name) => name.startsWith(start) && hasEnded(parseInt(name.slice(start.length), 10)))
    .map((name) => join(dir, name));
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}
