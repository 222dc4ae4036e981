import { createReadStream, existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { runPython } from '../places';
import { describe, medianOf, timeCli, timeNode, type Timing, verdict } from './timing';

const ROUNDS = 3;

export const SCREENS = ['csr', 'csc'].flatMap((layout) =>
  ['plain', 'gzip'].flatMap((compression) =>
    ['log1p', 'counts'].map((values) => `${layout}-${compression}-${values}`),
  ),
);

type Own = Record<'floor' | 'welch' | 'wilcoxon', Timing>;

/** By screen, at Norman's size. */
const timed = new Map<string, Own>();

async function simulateAndTime(
  dir: string,
  screen: string,
  times: number,
): Promise<Own & { cells: string; out: string }> {
  const cells = join(process.env.BENCHMINT_SCREENS ?? dir, `${screen}-${times}.h5ad`);
  const out = join(dir, 'effects.csv');
  if (!existsSync(cells)) {
    await runPython({}, 'simulate_screen.py', `${cells}.new`, String(times), ...screen.split('-'));
    await rename(`${cells}.new`, cells);
  }
  // So that every process finds the file in the system's cache.
  await finished(createReadStream(cells, { highWaterMark: 2 ** 24 }).resume());
  console.log(`\n${screen}, simulated, ${times} × 91,205 cells × 5,045 genes`);
  return { ...(await timeOwn(cells, out, times === 1 ? ROUNDS : 1)), cells, out };
}

function report(target: string, ratio: number, met: boolean): void {
  console.log(`    ${target}: ${ratio.toFixed(2)} ${verdict(met)}`);
}

export async function compareWithPeers(dir: string, screen: string): Promise<void> {
  const { cells, out, ...own } = await simulateAndTime(dir, screen, 1);
  timed.set(screen, own);
  const [tTest, wilcoxon, numba] = [
    await timePeer('t-test', cells, out),
    await timePeer('wilcoxon', cells, out),
    await timePeer('numba', cells, out),
  ];
  for (const [target, peer, ours, factor] of [
    ['scanpy Wilcoxon (scaled from 8 groups) / ours, at least 100', wilcoxon, own.wilcoxon, 100],
    ['numba / our Wilcoxon, at least 1', numba, own.wilcoxon, 1],
    ['scanpy t-test / our Welch, at least 3', tTest, own.welch, 3],
  ] as const) {
    report(target, peer.seconds / ours.seconds, peer.seconds >= factor * ours.seconds);
    console.log(
      `      ${((peer.seconds - peer.writing) / ours.seconds).toFixed(2)} if the peer wrote no table`,
    );
  }
  report(
    'Welch / floor, at most 3',
    own.welch.seconds / own.floor.seconds,
    own.welch.seconds <= 3 * own.floor.seconds,
  );
  const memory = Math.max(
    own.welch.megabytes / tTest.megabytes,
    own.wilcoxon.megabytes / wilcoxon.megabytes,
  );
  report("our memory / scanpy's, under 0.5", memory, memory < 0.5);
}

export async function measureTenfold(dir: string, screen: string): Promise<void> {
  const own = timed.get(screen) ?? (await simulateAndTime(dir, screen, 1));
  const large = await simulateAndTime(dir, screen, 10);
  for (const test of ['welch', 'wilcoxon'] as const) {
    const growth = large[test].seconds / own[test].seconds;
    report(
      `${test}: growth in time, at most 11, in under 1 GB`,
      growth,
      growth <= 11 && large[test].megabytes < 1000,
    );
  }
}

/** In turns, so that a busy moment costs all alike. */
async function timeOwn(cells: string, out: string, rounds: number): Promise<Own> {
  const runs = { floor: [] as Timing[], welch: [] as Timing[], wilcoxon: [] as Timing[] };
  for (let round = 0; round < rounds; round++) {
    runs.floor.push(await timeNode([join(import.meta.dirname, 'read-floor.js'), cells]));
    for (const test of ['welch', 'wilcoxon'] as const)
      runs[test].push(
        await timeCli([
          'measure',
          cells,
          '--group-by',
          'condition',
          '--control',
          'ctrl',
          '--test',
          test,
          '--out',
          out,
        ]),
      );
  }
  const own = {
    floor: medianOf(runs.floor),
    welch: medianOf(runs.welch),
    wilcoxon: medianOf(runs.wilcoxon),
  };
  for (const [name, timing] of Object.entries(own)) console.log(`  ${name}: ${describe(timing)}`);
  return own;
}

async function timePeer(
  peer: string,
  cells: string,
  out: string,
): Promise<Timing & { writing: number }> {
  const start = performance.now();
  const { adjustment, ...rest } = (await runPython(
    {},
    'time_effects.py',
    peer,
    cells,
    out,
  )) as Record<'adjustment' | 'writing' | 'megabytes', number>;
  const timing = { ...rest, seconds: (performance.now() - start) / 1000 + adjustment };
  console.log(
    `  ${peer === 'numba' ? peer : `scanpy ${peer}`}: ${describe(timing)}; ${timing.writing.toFixed(1)} s of that is writing`,
  );
  return timing;
}
