import { join } from 'node:path';
import { execa } from 'execa';
import { folderWith, ROOT } from './files';

export const CLI = join(ROOT, 'dist/benchmint.js');

/** Runs the bundle with an empty cache, and none of this machine's proxies or mirrors. */
export function benchmint(args: string[], { env = {}, cwd = ROOT } = {}) {
  return execa(process.execPath, [CLI, ...args], {
    cwd,
    reject: false,
    extendEnv: false,
    env: { BENCHMINT_CACHE: folderWith(), ...env },
  });
}

export function countByCheck(findings) {
  const counts = {};
  for (const { check } of findings) counts[check] = (counts[check] ?? 0) + 1;
  return counts;
}
