// Plain JavaScript, because it runs before anything is installed.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import process from 'node:process';

const stamp = 'node_modules/.installed-lock';
const lock = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');

// As npm's `prepare`, this may run inside an install, which must not be started over. But `npm pack`
// on a fresh clone runs it with nothing installed.
const isInstalled =
  process.env.npm_lifecycle_event === 'prepare'
    ? existsSync('node_modules/tsx')
    : existsSync(stamp) && readFileSync(stamp, 'utf8') === lock;

// Standard output is left to npm, whose `pack` prints the tarball's name there.
const run = (/** @type {string} */ command) => execSync(command, { stdio: ['ignore', 2, 2] });

if (!isInstalled) {
  run(
    'npm ci --global=false --prefix . --dry-run=false --include=dev --ignore-scripts --prefer-offline --no-audit --no-fund',
  );
  writeFileSync(stamp, lock);
}
run('node --import tsx scripts/generate-types.ts');
run('node --import tsx scripts/bundle.ts');
