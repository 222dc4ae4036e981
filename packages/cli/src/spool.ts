import { randomUUID } from 'node:crypto';
import { appendFileSync, createReadStream, openSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const HELD_CHARACTERS = 1_000_000;

export interface Spool {
  add(text: string): void;
  /** Everything that was added, at the pace of whoever reads it. */
  read(): AsyncGenerator<string | Buffer>;
}

/** Keeps text for later: in memory while it is short, and then in a file that goes with the process. */
export function createSpool(): Spool {
  let held = '';
  let fd: number | undefined;
  return {
    add(text) {
      held += text;
      if (held.length < HELD_CHARACTERS) return;
      appendFileSync((fd ??= openNamelessFile()), held);
      held = '';
    },
    async *read() {
      if (fd !== undefined) yield* createReadStream('', { fd, start: 0 });
      yield held;
    },
  };
}

function openNamelessFile(): number {
  const path = join(tmpdir(), `benchmint-${randomUUID()}`);
  const fd = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return fd;
}
