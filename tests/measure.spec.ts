import { execa } from 'execa';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  benchmint,
  CLI,
  DATA,
  describeWithData,
  fileWith,
  folderWith,
  read,
  readLines,
  write,
} from '#testing';
import { byEdge, GENES, h5ad, keyOf, logged, measure, readCsv, simulate } from './support/cells';

const screen = simulate();
const withRows = (change, extra = {}) => h5ad({ ...screen, rows: change(screen.rows), ...extra });
const each = (change) => (rows) =>
  rows.map((row, cell) => row.map((count, gene) => change(count, cell, gene)));
const blurred = each(
  (count, cell, gene) => count && Math.log1p(count) + ((cell * 7 + gene * 13) % 97) / 300,
);

describeWithData('on real cells', () => {
  test('a subset of genes with no library size gets a warning', async () => {
    const { notes } = await measure(join(DATA, 'cells/papalexi_counts.h5ad'));
    expect(notes).toMatch(/sum to only [\d.]+% of obs.response_n_umis/);
  });

  const cases = [
    ['papalexi', 'papalexi_counts.h5ad', { library_size: 'response_n_umis' }, /as counts/],
    [
      'norman',
      'perturbench_devel.h5ad',
      { control: ['control'], where: { dataset: ['norman19'] } },
      /as log1p values/,
    ],
  ];
  test.each(cases.flatMap((one) => ['wilcoxon', 'welch'].map((name) => [name, ...one])))(
    '%s on %s agrees with scipy within 1e-6',
    async (test, name, file, settings, scale) => {
      const { rows, notes } = await measure(join(DATA, 'cells', file), settings, { test });
      const expected = readCsv(DATA, `cells/expected/${name}.csv`);
      expect(notes).toMatch(scale);
      expect(rows.map(keyOf)).toEqual(expected.map((row) => keyOf(row).replace('+ctrl', '')));
      const off = rows.filter((row, at) => {
        const theirs = {
          ...expected[at],
          raw_p: expected[at][`${test}_p`],
          raw_q: expected[at][`${test}_q`],
        };
        return Object.keys(row)
          .slice(2)
          .some(
            (column) =>
              !(Math.abs(row[column] - theirs[column]) <= 1e-6 * Math.abs(theirs[column])),
          );
      });
      expect(off).toEqual([]);
    },
  );
});

describe('cells', () => {
  test('spellings of one perturbation are pooled, and cells with no label are counted', async () => {
    const { rows, notes } = await measure(
      await h5ad(
        simulate({
          ctrl: 9,
          'ctrl+ctrl': 1,
          'A+ctrl': 2,
          'ctrl+A': 3,
          A: 4,
          'B+A': 5,
          'A+B': 6,
          'Ca2+': 1,
          '': 7,
        }),
      ),
    );
    expect(rows.filter(({ gene }) => gene === 'UP')).toMatchObject([
      { perturbation: 'A', n_trt: 9, n_cntrl: 10 },
      { perturbation: 'A+B', n_trt: 11 },
      { perturbation: 'Ca2+', n_trt: 1, raw_se: null },
    ]);
    expect(notes).toContain('Left out 7 cells');
  });

  test.each(['wilcoxon', 'welch'])(
    'with %s, each context is measured as if it were alone',
    async (test) => {
      const line = screen.rows.map((_, cell) => (cell % 3 ? 'K562' : 'RPE1'));
      const path = await withRows(
        each((count, cell, gene) => count * (line[cell] === 'RPE1' && gene > 4 ? 4 : 1)),
        { obs: { ...screen.obs, line } },
      );
      const together = byEdge((await measure(path, { context: 'line' }, { test })).rows);
      expect(together.size).toBe(2 * 4 * GENES.length);
      for (const context of ['K562', 'RPE1']) {
        for (const row of (await measure(path, { where: { line: [context] } }, { test })).rows) {
          const named = { ...row, perturbation: `${row.perturbation}|${context}` };
          expect(together.get(keyOf(named))).toEqual(named);
        }
      }
    },
  );

  test('symbols come from a column where the index holds ids, and repeats can be numbered', async () => {
    const symbols = ['X', 'X', 'X-1', 'a,b', 'E', 'F', 'G', 'H'];
    const path = await h5ad({
      ...screen,
      genes: GENES.map((_, at) => `ENSG0000000000${at}`),
      vars: { gene_name: symbols },
    });
    await expect(measure(path)).rejects.toThrow(
      /column "gene_name": duplicate gene names: "X".*"_index", "id"/,
    );
    const { rows } = await measure(path, { number_repeated_genes: true });
    expect(rows.slice(0, 4).map(({ gene }) => gene)).toEqual(['X', 'X-2', 'X-1', 'a,b']);
  });

  test.each([
    [{ group_by: 'perturbation' }, /no column "perturbation".*Its columns: "condition", "total"/],
    [{ control: ['control'] }, /no cell has "control".*Its values: "ctrl", "A\+ctrl"/],
    [{ control: ['B'] }, /labelled "ctrl", which is not named as a control/],
    [{ where: { condition: ['B'] } }, /no control cells in the selected cells/],
    [{ where: { condition: ['ctrl'] } }, /no perturbation/],
    [{ context: 'condition' }, /no control cells in the context "A\+ctrl"/],
    [{ exclude: ['Z'] }, /"Z" is to be excluded/],
  ])('%j is refused', async (settings, message) => {
    await expect(measure(await h5ad(screen), settings)).rejects.toThrow(message);
  });
});

describe('scale', () => {
  test.each([
    ['counts under a stale mark', (rows) => rows, true, {}, /as counts/],
    ['logged counts with no mark', logged, false, {}, /as log1p values \(after expm1/],
    ['other fractions with the mark', blurred, true, {}, /as log1p values \(the file has uns/],
    [
      'other fractions, declared',
      blurred,
      false,
      { scale: 'log1p' },
      /as log1p values \(as declared/,
    ],
    [
      'corrected counts, declared',
      each((count) => count * 1.1),
      false,
      { scale: 'counts' },
      /as counts \(as declared/,
    ],
  ])('takes %s', async (_, change, isLog1p, settings, note) => {
    expect((await measure(await withRows(change, { isLog1p }), settings)).notes).toMatch(note);
  });

  const toUnitVariance = (rows) => {
    const mean = (values) => values.reduce((a, b) => a + b) / values.length;
    const spreads = GENES.map((_, gene) =>
      Math.sqrt(mean(rows.map((row) => row[gene] ** 2)) - mean(rows.map((row) => row[gene])) ** 2),
    );
    return each((value, _, gene) => value / spreads[gene])(rows);
  };
  test.each([
    ['other fractions with no mark', blurred, false, {}, /cannot tell the scale/],
    ['small unlogged values', each((count) => count * 0.37), true, {}, /normalised but not logged/],
    [
      'the same, declared log1p',
      each((count) => count * 0.37),
      true,
      { scale: 'log1p' },
      /normalised but not logged/,
    ],
    [
      'large unlogged values',
      each((count) => count * 33.3),
      true,
      { scale: 'log1p' },
      /too high for log1p/,
    ],
    [
      'counts declared log1p',
      (rows) => rows,
      true,
      { scale: 'log1p' },
      /every value is a whole number/,
    ],
    [
      "Bioconductor's logcounts, declared log1p",
      each((count) => Math.log2(1 + count * 1.3)),
      false,
      { scale: 'log1p' },
      /logarithms to the base 2/,
    ],
    ['values logged twice', (rows) => each(Math.log1p)(logged(rows)), true, {}, /logged twice/],
    ['scaled values', (rows) => toUnitVariance(blurred(rows)), true, {}, /unit variance/],
    [
      'centred values',
      each((count) => count - 2.5),
      true,
      {},
      /cell "cell\d", gene "\w+": the value -0.5 is negative/,
    ],
    [
      'NaN',
      each((count, cell, gene) => (cell === 5 && gene === 3 ? NaN : count)),
      false,
      {},
      /cell "cell5", gene "UP": the value is NaN/,
    ],
    ['zeros', each(() => 0), false, {}, /every value .* is zero/],
  ])('refuses %s', async (_, change, isLog1p, settings, message) => {
    for (const layout of ['csr', 'csc'])
      await expect(measure(await withRows(change, { isLog1p, layout }), settings)).rejects.toThrow(
        message,
      );
  });
});

describe('the bytes', () => {
  test.each(['wilcoxon', 'welch'])('of %s depend on neither layout nor budget', async (test) => {
    for (const [change, settings] of [
      [logged, {}],
      [each((count) => count * 1.1), { scale: 'counts' }],
      [(rows) => rows, { where: { condition: ['ctrl', 'C'] } }],
    ]) {
      const texts = [];
      for (const layout of ['csr', 'csc']) {
        for (const memory of [undefined, 3000])
          texts.push(
            (await measure(await withRows(change, { layout }), settings, { test, memory })).text,
          );
      }
      expect(new Set(texts).size).toBe(1);
    }
  });

  const run = (path, out, ...flags) =>
    benchmint([
      'measure',
      path,
      '--group-by',
      'condition',
      '--control',
      'ctrl',
      '--out',
      out,
      ...flags,
    ]);

  test('depend on neither threads nor shards, and a merge refuses wrong parts', async () => {
    const [path, dir] = [await h5ad({ ...screen, layout: 'csc' }), folderWith()];
    const at = (name) => join(dir, name);
    const { text } = await measure(path);
    expect(await run(path, at('threads.csv'), '--threads', '3', '--memory', '2k')).toMatchObject({
      exitCode: 0,
      stderr: expect.stringContaining('as counts'),
    });
    expect(read(at('threads.csv'))).toBe(text);

    const part = async (from, index, count, options = {}) =>
      (await measure(from, {}, { shard: { index, count }, ...options })).out;
    const [first, second, third] = [
      await part(path, 1, 3),
      await part(path, 2, 3),
      at('third.csv'),
    ];
    expect((await run(path, third, '--shard', '0/3')).stderr).toMatch(/third.csv is a part that/);
    const merge = (...parts) => benchmint(['merge', ...parts, '--out', at('merged.csv')]);
    for (const [parts, message] of [
      [[first, third], /Parts are missing: "2\/3"/],
      [[first, second, second, third], /are both part 2\/3/],
      [[first, await part(path, 2, 2)], /cuts into 3 and 2/],
      [[first, await part(path, 2, 3, { test: 'welch' }), third], /different tests/],
      [
        [first, await part(await withRows(each((count) => count + 1)), 2, 3), third],
        /different files/,
      ],
      [[first, fileWith(readFileSync(second).subarray(0, -8)), third], /cut off/],
      [
        [
          first,
          fileWith(
            readFileSync(second).map((byte, at, all) => byte + Number(at === all.length - 99)),
          ),
          third,
        ],
        /damaged/,
      ],
      [[at('threads.csv')], /not a part/],
    ])
      expect(await merge(...parts)).toMatchObject({
        exitCode: 2,
        stderr: expect.stringMatching(message),
      });
    expect(existsSync(at('merged.csv'))).toBe(false);
    expect((await benchmint(['merge', first, second, third, '--out', second])).stderr).toMatch(
      /is the input file/,
    );
    await merge(third, first, second);
    expect(read(at('merged.csv'))).toBe(text);
  });

  test('are the same rows as JSON Lines', async () => {
    const [path, out] = [await h5ad(screen), join(folderWith(), 'effects.jsonl')];
    await run(path, out);
    expect(readLines(out)).toEqual((await measure(path)).rows);
  });

  test.each([
    [4, (dir) => `${dir} cannot take the working files (EFBIG`],
    [40, (dir) => `${join(dir, 'effects.jsonl')}: the file grew past`],
  ])('that pass a limit of %i blocks are blamed on the right place', async (blocks, message) => {
    const genes = GENES.map((gene) => gene.padEnd(1000, 'x'));
    const [path, dir] = [await h5ad({ ...screen, genes }), folderWith()];
    const { exitCode, stderr } = await execa(
      'sh',
      ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, CLI, 'measure', path].concat(
        ['--group-by', 'condition', '--control', 'ctrl', '--out', join(dir, 'effects.jsonl')],
      ),
      { env: { TMPDIR: dir }, reject: false },
    );
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(message(dir))]);
    expect(readdirSync(dir)).toEqual([]);
  });

  test('need a TMPDIR that exists', async () => {
    const flags = ['--group-by', 'condition', '--control', 'ctrl', '--out', fileWith('')];
    const env = { TMPDIR: join(folderWith(), 'absent') };
    const { stderr } = await benchmint(['measure', await h5ad(screen), ...flags], { env });
    expect(stderr).toMatch(/absent cannot take a working file.*Point TMPDIR/);
  });

  test('of an earlier result survive a run that fails in any thread', async () => {
    const dir = folderWith();
    write(join(dir, 'effects.csv'), 'earlier');
    const path = await withRows(
      each((count, cell) => (cell === 300 ? NaN : count)),
      { layout: 'csc' },
    );
    const { exitCode, stderr } = await run(
      path,
      join(dir, 'effects.csv'),
      '--threads',
      '2',
      '--memory',
      '2k',
    );
    expect([exitCode, stderr]).toEqual([
      2,
      expect.stringMatching(/^error: .*"cell300".*NaN[^\n]*$/),
    ]);
    expect([readdirSync(dir), read(dir, 'effects.csv')]).toEqual([['effects.csv'], 'earlier']);
  });
});
