import { InputError, quote } from '@benchmint/errors';
import type { CardMetadata } from '@benchmint/schemas';
import { isTableName, openTable } from '@benchmint/tables';
import { type CardConfig, globsOf, groupBySplit, infoOf, matchGlob } from '../card/read-card';
import { fileError, type Reporter } from '../findings';
import { findFile } from '../folder/read-files';
import type { FoundFile, ReleaseFolder } from '../folder/release-folder';
import type { Kind } from '../kind';
import { CARD_PATH } from '../layout';
import { auditFiles } from './audit-files';
import { CARD_MISMATCH, readAndCheckCard } from './card-rules';
import { tryToRecognise } from './recognise-table';

interface BareDataset {
  folder: ReleaseFolder;
  kinds: readonly Kind[];
  report: Reporter;
}

/** Checks someone else's dataset, which has no manifest: its card, then each table that a kind knows. */
export async function validateByCard(dataset: BareDataset): Promise<void> {
  const { folder, report } = dataset;
  const paths = await folder.list();
  report.skip({ check: 'hash-mismatch', reason: 'the dataset has no manifest' });
  const file = folder.has(CARD_PATH) ? await findFile(folder, CARD_PATH, report) : undefined;
  const card = await readAndCheckCard(file, paths, report);

  if (card?.configs?.length) {
    for (const config of card.configs) await checkConfig(config, card, paths, dataset);
    return;
  }
  if (card)
    report.skip({ check: CARD_MISMATCH, file: CARD_PATH, reason: 'the card has no configs' });
  const tables = paths.filter(isTableName);
  if (tables.length === 0)
    throw new InputError(
      `${folder.name} has no manifest, no configs and no tables, so there is nothing to check.`,
    );
  for (const path of tables) await checkScience(path, dataset);
}

async function checkConfig(
  config: CardConfig,
  card: CardMetadata,
  paths: readonly string[],
  dataset: BareDataset,
): Promise<void> {
  const { folder, report } = dataset;
  const loaded = [...new Set(globsOf(config).flatMap((glob) => matchGlob(glob, paths)))];
  const tables = loaded.filter(isTableName);
  if (tables.length < loaded.length) {
    report.skip({
      check: 'science',
      reason: `config ${quote(config.config_name)} has files that are not CSV, TSV, JSON Lines or Parquet`,
    });
  }
  // A config's files share their columns, so if no kind knows one, the others need no download.
  for (const path of tables) if (!(await checkScience(path, dataset))) break;

  const info = infoOf(card, config);
  const columns = (config.features ?? info?.features ?? []).map(({ name }) => name);
  const mismatch = (message: string): void => {
    report.add(
      fileError(CARD_MISMATCH, CARD_PATH, `config ${quote(config.config_name)}: ${message}`),
    );
  };
  if (columns.length === 0 || tables.length < loaded.length) {
    if (info?.splits)
      report.skip({
        check: CARD_MISMATCH,
        file: CARD_PATH,
        reason: `the rows of ${quote(config.config_name)} were not counted`,
      });
    return;
  }
  for (const item of groupBySplit(config)) {
    let rows = 0;
    for (const path of new Set(item.globs.flatMap((glob) => matchGlob(glob, tables)))) {
      const file = await findFile(folder, path, report);
      rows += file ? await countRows(file, columns, mismatch) : NaN;
    }
    const promised = info?.splits?.find(({ name }) => name === item.split)?.num_examples ?? rows;
    if (!Number.isNaN(rows) && promised !== rows)
      mismatch(`the split ${item.split} promises ${promised} rows, and has ${rows}`);
  }
}

/** Returns whether a kind knew the table. */
async function checkScience(
  path: string,
  { folder, kinds, report }: BareDataset,
): Promise<boolean> {
  const found = await findFile(folder, path, report);
  const file = found && { path: found.fullPath, name: path };
  const known = file && (await tryToRecognise(file, kinds, report));
  if (known) await auditFiles({ kind: known.kind, files: [file], report });
  return known !== undefined;
}

/** NaN if the file cannot be read with the columns that the card gives it. */
async function countRows(
  { path: name, fullPath: path }: FoundFile,
  columns: string[],
  mismatch: (message: string) => void,
): Promise<number> {
  const schema = {
    required: columns,
    properties: Object.fromEntries(columns.map((column) => [column, {}])),
  };
  let rows = 0;
  try {
    for await (const { row } of await openTable({ path, name, schema })) rows = row;
    return rows;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    mismatch(error.message);
    return NaN;
  }
}
