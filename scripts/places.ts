import { existsSync } from 'node:fs';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';

export const ROOT = resolve(import.meta.dirname, '..');
export const CLI = join(ROOT, 'dist/benchmint.js');
export const REAL_RECIPE = join(ROOT, 'pipelines/gears-norman/pipeline.yaml');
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

/** A git repository of the working tree as it is now: what a clone would be, once it is committed. */
export async function snapshotCheckout(dir: string): Promise<void> {
  const { stdout } = await execa(
    'git',
    ['ls-files', '-z', '--cached', '--others', '--exclude-standard'],
    { cwd: ROOT },
  );
  for (const path of stdout
    .split('\0')
    .filter((name) => name !== '' && existsSync(join(ROOT, name)))) {
    await cp(join(ROOT, path), join(dir, path));
  }
  const git = execa({ cwd: dir });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=check -c user.email=check@example.invalid -c commit.gpgsign=false commit --quiet --message snapshot`;
}
