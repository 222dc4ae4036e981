import { simulateSubstrate } from '@benchmint/perturbation';
import { type Edge, substrateRowSchema } from '@benchmint/schemas';
import { rowFormatter } from '@benchmint/tables';
import { appendFile, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runPython } from '../places';
import { describe, timeCli, type Timing, verdict } from './timing';

const MILLION_TARGET_MB = 300;
const TEN_MILLION_TARGET_MB = 1000;
/** Few genes make many panels, as a screen of drugs in cell lines does. That takes more memory. */
const GENES = 200;

interface Size {
  perturbations: number;
  genes: number;
}

async function simulateTable(table: string, size: Size, n_cntrl: number): Promise<void> {
  const csv = rowFormatter('csv', substrateRowSchema);
  const batch: Edge[] = [];
  await writeFile(table, csv.header);
  for (const edge of simulateSubstrate(size)) {
    if (batch.push({ ...edge, n_cntrl }) === 10_000)
      await appendFile(table, csv.format(batch.splice(0)));
  }
  await appendFile(table, csv.format(batch));
}

async function simulate(
  dir: string,
  size: Size,
): Promise<{ folder: string; table: string; release: string }> {
  const folder = join(dir, `simulated-${size.perturbations}`);
  await timeCli(['init', 'perturbation', folder]);
  const table = join(folder, 'simulated_substrate.csv');
  await simulateTable(table, size, 2000);
  console.log(`\nSimulated, ${size.perturbations} perturbations × ${size.genes} genes`);
  return { folder, table, release: join(folder, 'release') };
}

/** Validation at its hardest: nearly every edge is also in a panel, and then every label is wrong. */
export async function measureHardShape(dir: string): Promise<void> {
  const { folder, release } = await simulate(dir, { perturbations: 33_334, genes: 30 });
  const judge = (timing: Timing): string =>
    `${describe(timing)}; under ${MILLION_TARGET_MB} MB: ${verdict(timing.megabytes < MILLION_TARGET_MB)}`;
  console.log(`  build: ${describe(await timeCli(['build', folder]))}`);
  console.log(`  validate: ${judge(await timeCli(['validate', release]))}`);
  const released = join(release, 'substrates/simulated.csv');
  const swap = (label: string): string => (label === 'POSITIVE' ? 'TESTED_NEGATIVE' : 'POSITIVE');
  await writeFile(
    released,
    (await readFile(released, 'utf8')).replace(/POSITIVE|TESTED_NEGATIVE/g, swap),
  );
  console.log(
    `  validate --json, every label flipped: ${judge(await timeCli(['validate', release, '--json'], {}, 1))}`,
  );
}

export async function measureGrowth(dir: string): Promise<void> {
  const secondsAtMillion = new Map<string, number>();
  for (const perturbations of [5000, 50_000]) {
    const { folder, table, release } = await simulate(dir, { perturbations, genes: GENES });
    const report = (name: string, timing: Timing): Timing => {
      const growth = timing.seconds / (secondsAtMillion.get(name) ?? NaN);
      const targets = `; ${growth.toFixed(1)}× the time, at most 11×: ${Number.isNaN(growth) || verdict(growth <= 11)}; under 1 GB: ${verdict(timing.megabytes < TEN_MILLION_TARGET_MB)}`;
      console.log(`  ${name}: ${describe(timing)}${Number.isNaN(growth) ? '' : targets}`);
      secondsAtMillion.set(name, timing.seconds);
      return timing;
    };
    report('build', await timeCli(['build', folder]));
    const { seconds } = report('validate', await timeCli(['validate', release]));
    if (perturbations * GENES === 1e6) {
      const python = (await runPython({}, 'time_jsonschema.py', release)) as number;
      console.log(
        `  Python jsonschema, on the rows alone: ${python.toFixed(1)} s; ${(python / seconds).toFixed(1)}×, aiming at 10×: ${verdict(python >= 10 * seconds)}`,
      );
    }
    const newer = join(folder, 'newer');
    // Every row differs, as under a new model.
    await simulateTable(table, { perturbations, genes: GENES }, 2001);
    await writeFile(
      join(folder, 'pipeline.yaml'),
      (await readFile(join(folder, 'pipeline.yaml'), 'utf8')).replace('0.1.0', '1.0.0'),
    );
    await timeCli(['build', folder, '--update-lock', '--out', newer]);
    report('diff', await timeCli(['diff', release, newer]));
    await rm(folder, { recursive: true });
  }
}
