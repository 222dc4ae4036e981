// Times whole processes, side by side, and exits with 1 if a target is missed.
// Arguments choose the benchmarks whose names start with them, such as measure-csr.
// BENCHMINT_SCREENS names a folder that keeps the simulated screens from run to run.
import { cpus } from 'node:os';
import { measureFromTables, measureGrowth, measureHardShape } from './benchmarks/large-substrate';
import { compareWithPeers, measureTenfold, SCREENS } from './benchmarks/measure';
import { compareStartUp } from './benchmarks/start-up';
import { measureUpload } from './benchmarks/upload';
import { inTemporaryFolder } from './places';

const BENCHMARKS: Record<string, (dir: string) => Promise<void>> = {
  'start-up': compareStartUp,
  upload: measureUpload,
  'substrate-growth': measureGrowth,
  'substrate-from-tables': measureFromTables,
  'substrate-hard-shape': measureHardShape,
  ...Object.fromEntries(
    SCREENS.flatMap((screen) => [
      [`measure-${screen}`, (dir: string) => compareWithPeers(dir, screen)],
      [`tenfold-${screen}`, (dir: string) => measureTenfold(dir, screen)],
    ]),
  ),
};

const wanted = process.argv.length > 2 ? process.argv.slice(2) : [''];
const chosen = Object.entries(BENCHMARKS).filter(([name]) =>
  wanted.some((start) => name.startsWith(start)),
);
if (chosen.length === 0)
  throw new Error(`The benchmarks are ${Object.keys(BENCHMARKS).join(', ')}.`);
console.log(`${cpus().length} × ${cpus()[0]?.model ?? 'CPU'}, Node ${process.version}`);
for (const [, run] of chosen) await inTemporaryFolder(run);
