// Times whole processes, side by side, and exits with 1 if a target is missed.
import { simulateSubstrate } from '@benchmint/perturbation';
import { type Edge, substrateRowSchema } from '@benchmint/schemas';
import { rowFormatter } from '@benchmint/tables';
import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { CLI, inTemporaryFolder, PYTHON, requireData } from './places';

const ROUNDS = 15;
const MEMORY_TARGET_MB = 300;
const REPORT_PEAK = `data:text/javascript,process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;

function verdict(met: boolean): string {
  if (!met) process.exitCode = 1;
  return met ? 'met' : 'MISSED';
}

async function compareStartUp(dir: string): Promise<void> {
  const { substrate } = requireData();
  const panels = join(dir, 'panels.jsonl');
  const runs = [
    {
      name: 'pandas',
      file: PYTHON,
      args: ['-c', 'import sys, pandas; pandas.read_csv(sys.argv[1])', substrate],
    },
    {
      name: 'panels',
      file: process.execPath,
      args: [CLI, 'panels', '--substrate-table', substrate, '--out', panels],
    },
    { name: 'baselines', file: process.execPath, args: [CLI, 'baselines', '--panels', panels] },
  ].map((run) => ({ ...run, times: [] as number[] }));
  // In turns, so that a busy moment costs all three alike. The first round warms the caches.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { file, args, times } of runs) times.push((await execa(file, args)).durationMs);
  }
  const medians = runs.map(
    ({ times }) => times.slice(1).sort((a, b) => a - b)[Math.floor(ROUNDS / 2)] ?? NaN,
  );
  console.log(`\nThe published substrate, median of ${ROUNDS} runs; target: sooner than pandas`);
  runs.forEach(({ name }, index) => {
    const median = medians[index] ?? NaN;
    console.log(
      `  ${name}: ${median.toFixed(0)} ms ${index > 0 ? verdict(median < (medians[0] ?? NaN)) : ''}`,
    );
  });
}

async function measure(
  args: string[],
): Promise<{ summary: string; megabytes: number; exitCode: number | undefined }> {
  const { stderr, durationMs, exitCode } = await execa(
    process.execPath,
    ['--import', REPORT_PEAK, CLI, ...args],
    {
      stdout: 'ignore',
      reject: false,
    },
  );
  const megabytes = (Number(/peak (\d+)/.exec(stderr)?.[1]) * 1024) / 1e6;
  return {
    summary: `${(durationMs / 1000).toFixed(1)} s, ${megabytes.toFixed(0)} MB`,
    megabytes,
    exitCode,
  };
}

async function measureLargeSubstrate(
  dir: string,
  size: { perturbations: number; genes: number },
): Promise<void> {
  const folder = join(dir, `simulated-${size.genes}`);
  await execa(process.execPath, [CLI, 'init', 'perturbation', folder]);
  const table = join(folder, 'simulated_substrate.csv');
  const csv = rowFormatter('csv', substrateRowSchema);
  const batch: Edge[] = [];
  await writeFile(table, csv.header);
  for (const edge of simulateSubstrate(size)) {
    if (batch.push(edge) === 10_000) await appendFile(table, csv.format(batch.splice(0)));
  }
  await appendFile(table, csv.format(batch));

  console.log(
    `\nSimulated, ${size.perturbations} perturbations × ${size.genes} genes; target: checked in under ${MEMORY_TARGET_MB} MB`,
  );
  const built = await measure(['build', folder]);
  if (built.exitCode !== 0) throw new Error(`The build of ${folder} failed.`);
  console.log(`  build: ${built.summary}`);
  const valid = await measure(['validate', join(folder, 'release')]);
  console.log(
    `  validate: ${valid.summary} ${verdict(valid.exitCode === 0 && valid.megabytes < MEMORY_TARGET_MB)}`,
  );

  const released = join(folder, 'release/substrates/simulated.csv');
  const swap = (label: string): string => (label === 'POSITIVE' ? 'TESTED_NEGATIVE' : 'POSITIVE');
  await writeFile(
    released,
    (await readFile(released, 'utf8')).replace(/POSITIVE|TESTED_NEGATIVE/g, swap),
  );
  const broken = await measure(['validate', join(folder, 'release'), '--json']);
  console.log(
    `  validate --json, every label flipped: ${broken.summary} ${verdict(broken.exitCode === 1 && broken.megabytes < MEMORY_TARGET_MB)}`,
  );
}

console.log(`${cpus().length} × ${cpus()[0]?.model ?? 'CPU'}, Node ${process.version}`);
await inTemporaryFolder(async (dir) => {
  await compareStartUp(dir);
  await measureLargeSubstrate(dir, { perturbations: 1000, genes: 1000 });
  // The worst shape: nearly every edge is also in a panel.
  await measureLargeSubstrate(dir, { perturbations: 33_334, genes: 30 });
});
