// What each format version's writer produced. These files are never regenerated.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { edit, folderWith, read, ROOT } from '#testing';
import { build, validate } from './support/example';

const STORED = join(ROOT, 'tests/stored');

describe.each(readdirSync(STORED))('%s', (format) => {
  const release = join(STORED, format, 'release');

  test('the release is valid', async () => {
    expect(await validate(release)).toEqual({ findings: [], skipped: [] });
  });

  test('the recipe and its lock build the same data', async () => {
    const dir = folderWith();
    cpSync(join(STORED, format, 'pipelines/simulated'), dir, { recursive: true });
    const { out } = await build(dir);
    for (const path of [
      'substrates/simulated.csv',
      'panels/simulated.jsonl',
      'baselines/simulated.json',
    ]) {
      expect(read(out, path)).toBe(read(release, path));
    }
    edit(join(dir, 'simulated_substrate.csv'), (text) => `${text}\n`);
    await expect(build(dir)).rejects.toThrow(/pipeline.lock.json pins/);
  });

  test('the workspace manifest still pins its pipeline', async () => {
    const root = folderWith();
    cpSync(join(STORED, format), root, { recursive: true });
    edit(join(root, 'pipelines/simulated/pipeline.yaml'), (text) =>
      text.replace('seed: 13', 'seed: 1'),
    );
    await expect(build(join(root, 'pipelines/simulated'))).rejects.toThrow(
      /panels\/simulated.jsonl: changed/,
    );
  });
});
