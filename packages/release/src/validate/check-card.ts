import { quote } from '@benchmint/errors';
import type { CardMetadata, ManifestFile } from '@benchmint/schemas';
import { extname } from 'node:path';
import picomatch from 'picomatch';
import { type Feature, featuresOf } from '../card/hub-features';
import { type CardConfig, globsOf, readCardMetadata } from '../card/read-card';
import { fileError } from '../findings';
import { roleOf } from '../kind';
import { CARD_PATH } from '../layout';
import { leavesFolder } from '../safe-path';
import type { OpenRelease } from './check-contents';
import { readText } from './release-folder';

const CHECK = 'card-mismatch';

/** Whether the Hub's loader, following the card, would get the tables that the manifest lists. */
export async function checkCard(release: OpenRelease): Promise<void> {
  const { manifest, found, report } = release;
  if (!manifest.files.some(({ path }) => path === CARD_PATH)) {
    report.add(fileError('file-missing', CARD_PATH, 'the manifest lists no card'));
  }
  const file = found.get(CARD_PATH);
  const text = file && (await readText(file, report));
  const card = text === undefined ? undefined : readCardMetadata(text);
  if (card && 'problem' in card) report.add(fileError('card-invalid', CARD_PATH, card.problem));
  if (!card || 'problem' in card) {
    report.skip({ check: CHECK, file: CARD_PATH, reason: 'the card could not be read' });
    return;
  }
  for (const glob of (card.configs ?? []).flatMap(globsOf).filter(leavesFolder)) {
    report.add(
      fileError('path-leaves-release', CARD_PATH, `${quote(glob)} leads out of the release`),
    );
  }
  for (const message of findMismatches(card, release))
    report.add(fileError(CHECK, CARD_PATH, message));
}

function* findMismatches(card: CardMetadata, release: OpenRelease): Generator<string> {
  const { license, files } = release.manifest;
  const configs = card.configs ?? [];
  const names = configs.map(({ config_name }) => config_name);
  const tables = files.filter(({ config }) => config !== undefined);
  if (String(card.license) !== license) {
    yield `the licence is ${quote(card.license)}, but the manifest says ${quote(license)}`;
  }
  if (new Set(names).size < names.length) yield 'two configs have the same name';
  if (configs.filter((config) => config.default).length > 1)
    yield 'more than one config is the default';
  if (new Set(tables.map(({ path }) => extname(path))).size > 1) {
    yield 'the configs have different file formats, and the Hub loads them all as the first';
  }
  for (const { config = '', path } of tables) {
    if (!names.includes(config)) yield `the config ${quote(config)}, for ${path}, is missing`;
  }
  for (const config of configs) {
    const table = tables.find((file) => file.config === config.config_name);
    const messages = [
      ...findFileMismatches(config, files),
      ...(table ? findTableMismatches(config, table, card, release) : []),
    ];
    for (const message of messages) yield `config ${quote(config.config_name)}: ${message}`;
  }
}

function* findFileMismatches(
  config: CardConfig,
  files: readonly ManifestFile[],
): Generator<string> {
  const loaded = globsOf(config).map((glob) => {
    const matches = picomatch(glob, { nobrace: true, noextglob: true, nonegate: true });
    return { glob, files: files.filter(({ path }) => matches(path)) };
  });
  if (loaded.length === 0) yield 'it names no files';
  for (const { glob, files: matched } of loaded) {
    if (matched.length === 0) yield `${quote(glob)} matches no file of the release`;
    for (const { path } of matched.filter((file) => file.config !== config.config_name)) {
      yield `it loads ${path}, which the manifest does not put in this config`;
    }
  }
  const paths = loaded.flatMap((match) => match.files.map(({ path }) => path));
  if (new Set(paths).size < paths.length) yield 'it loads a file twice';
}

function* findTableMismatches(
  config: CardConfig,
  table: ManifestFile,
  card: CardMetadata,
  { kind }: OpenRelease,
): Generator<string> {
  const role = roleOf(kind, table.role);
  if (!role?.imported) {
    yield `${table.path} is not a table that can be a config`;
    return;
  }
  const spell = (features: Partial<Feature>[] = []): string =>
    JSON.stringify(features.map(({ name, dtype }) => [name, dtype]));
  const info = [card.dataset_info ?? []]
    .flat()
    .find(({ config_name }) => config_name === config.config_name);
  const expected = spell(featuresOf(role.schema));
  if (
    spell(config.features) !== expected ||
    spell(info?.features ?? config.features) !== expected
  ) {
    yield `its features are not the columns and types of ${table.path}`;
  }
  if (
    table.path.endsWith('.csv') &&
    (config.keep_default_na !== false || JSON.stringify(config.na_values) !== '[""]')
  ) {
    yield 'it needs keep_default_na: false and na_values: [""], or text such as NA loads as missing';
  }
  if (!info?.splits) return;
  const examples = info.splits.reduce((total, split) => total + split.num_examples, 0);
  if (examples !== table.rows)
    yield `it promises ${examples} rows, but the manifest says ${table.rows ?? 'none'}`;
  const splits = [config.data_files]
    .flat()
    .map((item) => (typeof item === 'string' ? 'train' : item.split));
  if (String(splits) !== String(info.splits.map(({ name }) => name))) {
    yield 'dataset_info and data_files name different splits';
  }
}
