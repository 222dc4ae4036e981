import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '..');
export const CLI = join(ROOT, 'dist/benchmint.js');
export const PYTHON = process.env.BENCHMINT_PYTHON ?? 'python3';

const DATA = resolve(process.env.BENCHMINT_TEST_DATA ?? join(ROOT, '../shared/data'));

export function requireData(): { dir: string; substrate: string } {
  const substrate = join(DATA, 'verify-or-trust/published/data/substrates/gears_norman.csv');
  if (!existsSync(substrate)) throw new Error(`${substrate} is absent. See docs/development.md.`);
  return { dir: DATA, substrate };
}

export async function inTemporaryFolder(work: (dir: string) => Promise<void>): Promise<void> {
  const dir = await mkdtemp(join(tmpdir(), 'benchmint-'));
  try {
    await work(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
