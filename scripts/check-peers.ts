// Holds benchmint to numpy, and its releases to Python's datasets and jsonschema.
import type { Panel } from '@benchmint/schemas';
import assert from 'node:assert/strict';
import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa, execaNode } from 'execa';
import { CLI, inTemporaryFolder, PYTHON, REAL_RECIPE, requireData, ROOT } from './places';

/** N, min-wrong, min-correct, seed and lam. */
const SETTINGS = [
  ['30', '5', '5', '0', '0.5'],
  ['5', '1', '1', '4294967296', '0.1'],
  ['15', '3', '8', '18446744073709551621', '1.3'],
  ['25', '0', '0', String(2n ** 200n + 7n), '0'],
  ['2', '1', '1', '2024', '0.5'],
  ['1000', '10', '2', '9007199254740993', '2.5'],
] as const;

const data = requireData();

await inTemporaryFolder(async (dir) => {
  const env = {
    BENCHMINT_CACHE: join(dir, 'cache'),
    HF_HOME: join(dir, 'hf'),
    HF_HUB_OFFLINE: '1',
  };
  const benchmint = execaNode({ env });
  const python = async (script: string, ...args: string[]): Promise<unknown> =>
    JSON.parse(
      (await execa(PYTHON, [join(ROOT, 'scripts/peers', script), ...args], { env })).stdout,
    );

  for (const settings of SETTINGS) {
    const [size, minWrong, minCorrect, seed, lam] = settings;
    const out = join(dir, 'panels.jsonl');
    const flags = [
      '--N',
      size,
      '--min-wrong',
      minWrong,
      '--min-correct',
      minCorrect,
      '--seed',
      seed,
    ];
    await benchmint(CLI, ['panels', '--substrate-table', data.substrate, '--out', out, ...flags]);
    const panels = (await readFile(out, 'utf8'))
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line) as Panel);
    const { stdout } = await benchmint(
      CLI,
      ['baselines', '--panels', out, '--lam', lam, '--json'],
      { reject: false },
    );
    assert.deepEqual(
      {
        panels: panels.map(({ perturbation, panel }) => [
          perturbation,
          panel.map(({ gene }) => gene),
        ]),
        baselines: JSON.parse(stdout) as unknown,
      },
      await python('numpy_method.py', data.substrate, ...settings),
    );
    console.log(
      `ok: ${panels.length} panels and their baselines equal numpy's, with ${flags.join(' ')}`,
    );
  }

  const types = ['string', 'float64', 'int64'];
  const real = join(dir, 'real');
  await benchmint(CLI, ['build', REAL_RECIPE, '--mirror', data.dir, '--out', real]);
  const lastGenes = (await readFile(data.substrate, 'utf8'))
    .trimEnd()
    .split('\n')
    .slice(-3)
    .map((line) => line.split(',')[1]);
  assert.deepEqual(await python('load_release.py', real), {
    rows: 4008,
    blankPredictions: 8,
    lastGenes,
    types,
  });
  console.log("ok: the card's example loads the real release, and jsonschema accepts every file");

  const simulated = join(dir, 'simulated');
  const oddGenes = ['NA', '007', 'None'];
  await benchmint(CLI, ['init', 'perturbation', simulated]);
  const rows = oddGenes.map(
    (gene) => `P,${gene},,no_effect,POSITIVE,single_seen,1,0.1,0.001,9,9\n`,
  );
  await appendFile(join(simulated, 'simulated_substrate.csv'), rows.join(''));
  await benchmint(CLI, ['build', simulated]);
  assert.deepEqual(await python('load_release.py', join(simulated, 'release')), {
    rows: 483,
    blankPredictions: 3,
    lastGenes: oddGenes,
    types,
  });
  console.log('ok: genes called NA, 007 and None load as text');
});
