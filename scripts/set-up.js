// Plain JavaScript, because it runs before anything is installed.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const stamp = 'node_modules/.installed-lock';
const lock = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== lock) {
  execSync('npm ci --include=dev --ignore-scripts --prefer-offline --no-audit --no-fund', {
    stdio: 'inherit',
  });
  writeFileSync(stamp, lock);
}
execSync('npm run -s prepare', { stdio: 'inherit' });
