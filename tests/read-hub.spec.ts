import { countByCheck, hashesOf, read } from '#testing';
import {
  build,
  csvOf,
  edge,
  example,
  HEADER,
  LINES,
  SOURCE,
  TEMPLATE,
  validate,
} from './support/example';
import { READER, release, REPO, startHub } from './support/hub';

const ADDRESS = `hf://datasets/${REPO}`;
let hub;
beforeEach(async () => {
  hub = await startHub();
});
const checksAt = async (address, token = '') =>
  countByCheck((await validate(address, hub.network(token))).findings);

describe('validating one of our releases on the Hub', () => {
  test.each(['csv', 'jsonl', 'parquet'])(
    'as %s, by tag, commit or branch, with no token',
    async (format) => {
      const { commit } = await hub.publish(await release({ format }));
      for (const revision of ['@v0.1.0', `@${commit}`, '']) {
        expect(await validate(ADDRESS + revision, hub.network(''))).toEqual({
          findings: [],
          skipped: [],
        });
      }
    },
  );

  test('finds what was changed there, and downloads no extra file', async () => {
    await hub.publish(await release({ format: 'csv' }));
    await hub.commit({
      'substrates/simulated.csv': csvOf([...LINES, edge({ raw_q: 0.5 })]),
      'big.txt': 'x',
      'baselines/simulated.json': null,
    });
    expect(await checksAt(ADDRESS)).toEqual({
      ...{ 'size-mismatch': 1, 'hash-mismatch': 1, 'row-count-mismatch': 1, 'file-missing': 1 },
      ...{ 'extra-file': 1, 'label-contradicts-statistics': 1 },
    });
    expect(await checksAt(`${ADDRESS}@v0.1.0`)).toEqual({});
    expect(hub.requests.filter(({ url }) => url.endsWith('/big.txt'))).toEqual([]);
  });

  test('a damaged download is a failed run, not a finding', async () => {
    await hub.publish(await release());
    hub.fault = ({ url }, response, pass) =>
      url.endsWith('README.md') ? response.end('rot') : pass();
    await expect(checksAt(ADDRESS)).rejects.toThrow(/README.md arrived with the hash/);
  });

  test('private, gated and missing repositories each have their message', async () => {
    await expect(checksAt(ADDRESS, READER)).rejects.toThrow(
      /does not exist, or is private and the token in HF_TOKEN may not see it/,
    );
    await hub.publish(await release(), { isPrivate: true });
    await expect(checksAt(ADDRESS)).rejects.toThrow(/is private or does not exist.*set HF_TOKEN/);
    expect(await checksAt(ADDRESS, READER)).toEqual({});
    await expect(checksAt(`${ADDRESS}@v9`, READER)).rejects.toThrow(
      /no such branch, tag or commit/,
    );
    await hub.call('PUT', `/api/datasets/${REPO}/settings`, { private: false, gated: 'manual' });
    await expect(checksAt(ADDRESS)).rejects.toThrow(/is gated. Ask for access/);
    await expect(checksAt(ADDRESS, READER)).rejects.toThrow(
      /is gated, and the token in HF_TOKEN has not been granted access/,
    );
    await expect(checksAt(`hf://${REPO}`)).rejects.toThrow(/Write it as hf:\/\/datasets/);
  });
});

describe("validating someone else's dataset, which has no manifest", () => {
  const card = (metadata) => `---\n${JSON.stringify(metadata)}\n---\n`;
  const config = (data_files, more = {}) => ({ config_name: 'edges', data_files, ...more });
  const info = (num_examples, column = 'gene') => ({
    config_name: 'edges',
    features: HEADER.replace('gene', column)
      .split(',')
      .map((name) => ({ name, dtype: { class_label: {} } })),
    splits: [{ name: 'train', num_examples }],
  });

  test.each([
    [{}, { configs: [config('data/*.csv')], dataset_info: [info(481)] }],
    [{}, { license: null }],
    [{}, { configs: [{ config_name: 'edges', data_dir: 'data' }], dataset_info: [info(1)] }],
    [
      {},
      {
        configs: [config('data/*.csv', { column_names: ['a'] })],
        dataset_info: [info(1, 'a')],
      },
    ],
    [{}, { configs: [config(['a (v1)/*.csv', 'data/*.csv'])] }],
    [
      { 'card-mismatch': 1 },
      { configs: [config('data/*.csv')], dataset_info: [info(481, 'Gene')] },
    ],
    [{ 'card-mismatch': 1 }, { configs: [config(['data/*.csv', 'gone.csv'])] }],
    [{ 'card-mismatch': 1 }, { configs: [config('data/*.csv')], dataset_info: [info(4)] }],
    [
      { 'card-mismatch': 1 },
      { configs: [config('data/*.csv')], dataset_info: [info(481, 'symbol')] },
    ],
    [{ 'card-mismatch': 1 }, { configs: [config([{ split: 'held-out', path: 'data/*.csv' }])] }],
    [
      { 'card-mismatch': 1 },
      { configs: [config('data/*.csv'), config('other.jsonl', { config_name: 'other' })] },
    ],
  ])('finds %j, and the science, with the card %j', async (expected, metadata) => {
    await hub.create();
    await hub.commit({
      'README.md': card(metadata),
      'data/edges.csv': csvOf([...LINES, edge({ fm_log2FC: -1 })]),
      'a (v1)/unknown.csv': 'a,b\n1,2\n',
      'other.jsonl': '{"a": 1}\n',
    });
    expect(await checksAt(ADDRESS)).toEqual({ ...expected, 'wrong-direction': 1 });
  });

  test('what could not be checked shows as skipped, and an empty repository is no pass', async () => {
    await hub.create();
    await expect(checksAt(ADDRESS)).rejects.toThrow(/nothing to check/);
    await hub.commit({ 'other.csv': 'a,b\n1,2\n', 'README.md': '# No YAML' });
    const { findings, skipped } = await validate(ADDRESS, hub.network(''));
    expect([findings, skipped.map(({ check }) => check)]).toEqual([
      [],
      ['hash-mismatch', 'card-mismatch', 'science'],
    ]);
  });
});

describe('an hf source', () => {
  const recipeFor = (hf) =>
    example({ recipe: (text) => text.replace(`path: ${SOURCE}`, `hf: ${JSON.stringify(hf)}`) });

  test.each(['dataset', 'model'])(
    'comes from a private %s at its commit, and names no endpoint',
    async (type) => {
      await hub.create({ type, visibility: 'private' });
      const upload = (content) => [
        { key: 'header', value: { summary: 'add' } },
        { key: 'file', value: { path: 'a b/e.csv', encoding: 'base64', content: btoa(content) } },
      ];
      const push = (content) =>
        hub.call(
          'POST',
          `/api/${type}s/${REPO}/commit/main`,
          upload(content)
            .map((line) => JSON.stringify(line))
            .join('\n'),
        );
      const { commitOid: commit } = await (await push(TEMPLATE[SOURCE])).json();
      await push('later');
      const dir = recipeFor({ type, repo: REPO, commit, path: 'a b/e.csv' });
      await expect(build(dir, hub.network(''))).rejects.toThrow(
        /is private or does not exist[^]*--mirror/,
      );

      const { out, manifest } = await build(dir, hub.network(READER));
      expect(read(out, 'substrates/simulated.csv')).toBe(TEMPLATE[SOURCE]);
      expect(manifest.sources[0].location).toBe(
        `hf://${type === 'model' ? '' : 'datasets/'}${REPO}@${commit}/a b/e.csv`,
      );
      expect(read(dir, 'pipeline.lock.json') + JSON.stringify(manifest)).not.toMatch(
        /secret|127\.0/,
      );
      const before = hashesOf(out);
      await build(dir, { env: { HF_HUB_OFFLINE: '1' }, mirror: example() });
      expect(hashesOf(out)).toEqual(before);
    },
  );

  test('in large-file storage is fetched from there without the token', async () => {
    const { commit } = await hub.publish(await release());
    hub.requests.length = 0;
    const { out } = await build(
      recipeFor({ repo: REPO, commit, path: 'substrates/simulated.parquet' }),
      hub.network(READER),
    );
    expect(read(out, 'substrates/simulated.csv')).toBe(TEMPLATE[SOURCE]);
    expect(hub.requests.map(({ headers }) => headers.authorization)).toEqual([
      `Bearer ${READER}`,
      undefined,
    ]);
  });
});
