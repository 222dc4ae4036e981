import { messageOf } from '@benchmint/errors';
import { frontMatterOf } from '@benchmint/hub';
import { type CardMetadata, cardMetadataSchema } from '@benchmint/schemas';
import { compileSchema } from '@benchmint/tables';
import picomatch from 'picomatch';
import { parse } from 'yaml';

export type CardConfig = NonNullable<CardMetadata['configs']>[number];

/** A card's YAML, or why the Hub's loader could not use it. */
export function readCardMetadata(card: string): CardMetadata | { problem: string } {
  const yaml = frontMatterOf(card);
  if (yaml === undefined) return { problem: 'it does not start with YAML between two "---" lines' };
  let value: unknown;
  try {
    value = parse(yaml, { version: '1.1', logLevel: 'error', prettyErrors: false });
  } catch (error) {
    return { problem: `its YAML is not valid: ${messageOf(error)}` };
  }
  const problem = compileSchema(cardMetadataSchema)(value)[0]?.message;
  if (problem !== undefined) return { problem };
  const { license, configs, dataset_info } = value as CardMetadata;
  return { license, configs, dataset_info };
}

/** A config's files, in any of the three ways that the Hub lets a card write them. */
export function groupBySplit({
  data_files = [],
}: CardConfig): { split: string; globs: string[] }[] {
  const items = [data_files].flat();
  const bare = items.filter((item) => typeof item === 'string');
  return [
    ...(bare.length > 0 ? [{ split: 'train', globs: bare }] : []),
    ...items
      .filter((item) => typeof item !== 'string')
      .map(({ split, path }) => ({ split, globs: [path].flat() })),
  ];
}

export function globsOf(config: CardConfig): string[] {
  return groupBySplit(config).flatMap(({ globs }) => globs);
}

/** The paths that a glob of a card names. The Hub's globs have no groups, braces or negation. */
export function matchGlob(glob: string, paths: readonly string[]): string[] {
  const matches = picomatch(glob.replace(/[(){}|+@]|^!/g, '\\$&'));
  return paths.filter((path) => matches(path));
}

export function infoOf(
  card: CardMetadata,
  config: CardConfig,
): Extract<CardMetadata['dataset_info'], { config_name?: string }> | undefined {
  return [card.dataset_info ?? []]
    .flat()
    .find(({ config_name = 'default' }) => config_name === config.config_name);
}

const PLAIN_KEYS = [
  'config_name',
  'description',
  'default',
  'data_files',
  'keep_default_na',
  'na_values',
  'features',
];

/** A config's keys, such as `sep` or `column_names`, that may change which columns and rows load. */
export function loaderOptionsOf(config: CardConfig): string[] {
  return Object.keys(config).filter((key) => !PLAIN_KEYS.includes(key));
}
