import { errorCode, RunError } from '@benchmint/errors';
import { randomUUID } from 'node:crypto';
import { close, openSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A file under TMPDIR that goes with the process, however that ends. */
export function openNamelessFile(): number {
  const path = join(tmpdir(), `benchmint-${randomUUID()}`);
  try {
    const fd = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return fd;
  } catch (error) {
    throw new RunError(
      `${tmpdir()} cannot take a working file (${errorCode(error)}). Point TMPDIR at a folder that you can write to.`,
    );
  }
}

export async function withNamelessFile<Result>(
  work: (fd: number) => Promise<Result>,
): Promise<Result> {
  const fd = openNamelessFile();
  try {
    return await work(fd);
  } finally {
    // Freeing gigabytes takes a while, and nothing need wait for it.
    close(fd);
  }
}
