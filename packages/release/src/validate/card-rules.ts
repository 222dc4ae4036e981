import { quote } from '@benchmint/errors';
import type { CardMetadata } from '@benchmint/schemas';
import { globsOf, groupBySplit, infoOf, matchGlob, readCardMetadata } from '../card/read-card';
import { fileError, type Reporter } from '../findings';
import { CARD_PATH } from '../layout';
import { leavesFolder } from '../safe-path';

export const CARD_MISMATCH = 'card-mismatch';

/** Reads any dataset's card, and reports what would stop the Hub's loader from following it. */
export function checkAnyCard(
  text: string | undefined,
  paths: readonly string[],
  report: Reporter,
): CardMetadata | undefined {
  const card = text === undefined ? undefined : readCardMetadata(text);
  if (card && 'problem' in card) report.add(fileError('card-invalid', CARD_PATH, card.problem));
  if (!card || 'problem' in card) {
    report.skip({
      check: CARD_MISMATCH,
      file: CARD_PATH,
      reason: 'there is no card with usable YAML',
    });
    return undefined;
  }
  for (const glob of (card.configs ?? []).flatMap(globsOf).filter(leavesFolder)) {
    report.add(
      fileError('path-leaves-release', CARD_PATH, `${quote(glob)} leads out of the release`),
    );
  }
  for (const message of findLoaderProblems(card, paths))
    report.add(fileError(CARD_MISMATCH, CARD_PATH, message));
  return card;
}

function* findLoaderProblems(card: CardMetadata, paths: readonly string[]): Generator<string> {
  const configs = card.configs ?? [];
  if (new Set(configs.map(({ config_name }) => config_name)).size < configs.length)
    yield 'two configs have the same name';
  if (configs.filter((config) => config.default).length > 1)
    yield 'more than one config is the default';
  const formats = new Set<string | undefined>();

  // Without data_files, the loader finds files and splits by their names.
  for (const config of configs.filter(({ data_files }) => data_files !== undefined)) {
    const about = `config ${quote(config.config_name)}:`;
    const globs = globsOf(config);
    const loaded = globs.flatMap((glob) => matchGlob(glob, paths));
    for (const path of loaded)
      formats.add(/\.(csv|tsv|jsonl?|parquet)(\.gz)?$/.exec(path)?.[1]?.replace('jsonl', 'json'));
    for (const glob of globs)
      if (matchGlob(glob, paths).length === 0) yield `${about} ${quote(glob)} matches no file`;
    if (new Set(loaded).size < loaded.length) yield `${about} it loads a file twice`;

    const splits = groupBySplit(config).map(({ split }) => split);
    for (const split of splits) {
      if (split === 'all' || !/^\w+(\.\w+)*$/.test(split))
        yield `${about} the loader refuses the split name ${quote(split)}`;
    }
    const promised = infoOf(card, config)?.splits?.map(({ name }) => name) ?? splits;
    if (String(promised.toSorted()) !== String(splits.toSorted()))
      yield `${about} dataset_info and data_files name different splits`;
  }
  formats.delete(undefined);
  if (formats.size > 1)
    yield 'the configs have different file formats, and the Hub loads them all as the first';
}
