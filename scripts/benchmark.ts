// Times whole processes, side by side, and exits with 1 if a target is missed.
import { createHubHandler } from '@benchmint/hub/server';
import { simulateSubstrate } from '@benchmint/perturbation';
import { type Edge, type Manifest, substrateRowSchema } from '@benchmint/schemas';
import { digestFile } from '@benchmint/sources';
import { rowFormatter } from '@benchmint/tables';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFile, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { CLI, inTemporaryFolder, PYTHON, requireData } from './places';

const ROUNDS = 15;
const MEMORY_TARGET_MB = 300;
const UPLOAD_BYTES = 2e9;
const UPLOAD_TARGET_MB = 500;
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
  env: Record<string, string> = {},
): Promise<{ summary: string; megabytes: number; exitCode: number | undefined }> {
  const { stderr, durationMs, exitCode } = await execa(
    process.execPath,
    ['--import', REPORT_PEAK, CLI, ...args],
    {
      env,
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

async function measureUpload(dir: string): Promise<void> {
  const folder = join(dir, 'upload');
  const release = join(folder, 'release');
  await execa(process.execPath, [CLI, 'init', 'perturbation', folder]);
  await execa(process.execPath, [CLI, 'build', folder]);
  const path = 'random.bin';
  for (let written = 0; written < UPLOAD_BYTES; written += 1e7)
    await appendFile(join(release, path), randomBytes(1e7));
  const manifestPath = join(release, 'artifact_manifest.json');
  const manifest = JSON.parse(await readFile(manifestPath, 'utf8')) as Manifest;
  manifest.files.push({ path, role: 'attachment', ...(await digestFile(join(release, path))) });
  await writeFile(manifestPath, JSON.stringify(manifest));

  console.log(
    `\nA release with a ${UPLOAD_BYTES / 1e9} GB file, to a loopback Hub; target: under ${UPLOAD_TARGET_MB} MB`,
  );
  for (const [transfer, partBytes] of Object.entries({ 'in parts': 16e6, whole: UPLOAD_BYTES })) {
    const root = join(dir, 'hub');
    const server = createServer(createHubHandler({ root, partBytes }));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const HF_ENDPOINT = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const env = { HF_ENDPOINT, HF_TOKEN: 'hf_rehearsal', no_proxy: '*' };
    const { summary, megabytes, exitCode } = await measure(
      ['publish', release, '--repo', 'bench/large'],
      env,
    );
    console.log(
      `  publish, ${transfer}: ${summary} ${verdict(exitCode === 0 && megabytes < UPLOAD_TARGET_MB)}`,
    );
    server.close();
    await rm(root, { recursive: true });
  }
}

console.log(`${cpus().length} × ${cpus()[0]?.model ?? 'CPU'}, Node ${process.version}`);
await inTemporaryFolder(async (dir) => {
  await compareStartUp(dir);
  await measureUpload(dir);
  await measureLargeSubstrate(dir, { perturbations: 1000, genes: 1000 });
  // The worst shape: nearly every edge is also in a panel.
  await measureLargeSubstrate(dir, { perturbations: 33_334, genes: 30 });
});
