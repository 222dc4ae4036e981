import { InputError, quote } from '@benchmint/errors';
import type { CardMetadata } from '@benchmint/schemas';
import { isTableName, openTable } from '@benchmint/tables';
import {
  type CardConfig,
  groupBySplit,
  infoOf,
  loaderOptionsOf,
  matchGlob,
} from '../card/read-card';
import { fileError, type Reporter } from '../findings';
import type { ReleaseFolder } from '../folder/release-folder';
import { requireFile } from '../folder/require-files';
import { CARD_PATH } from '../layout';
import { CARD_MISMATCH } from './card-rules';

const MAX_FILES = 100;

/** Holds someone else's files to the columns and row counts that their card states. */
export async function checkCardClaims(params: {
  card: CardMetadata;
  config: CardConfig;
  files: string[];
  folder: ReleaseFolder;
  report: Reporter;
}): Promise<void> {
  const { config, files, folder, report } = params;
  const info = infoOf(params.card, config);
  const columns = (config.features ?? info?.features ?? []).map(({ name }) => name);
  const about = `config ${quote(config.config_name)}:`;
  const skip = (what: string): void => {
    report.skip({
      check: CARD_MISMATCH,
      file: CARD_PATH,
      reason: `${about} its ${what} were not compared with the files`,
    });
  };
  if (columns.length === 0 && !info?.splits) return;
  const isPlain = config.data_files !== undefined && loaderOptionsOf(config).length === 0;
  // pandas makes up such a name for a column that has none.
  const isNamed = !columns.some((name) => name.startsWith('Unnamed: '));
  if (!isPlain || !isNamed || files.length > MAX_FILES || !files.every(isTableName)) {
    skip('columns and row counts');
    return;
  }
  if (columns.length > 0) skip('column types');

  const properties = Object.fromEntries(columns.map((column) => [column, {}]));
  const schema = { required: columns, properties, additionalProperties: columns.length === 0 };
  for (const { split, globs } of groupBySplit(config)) {
    let rows = 0;
    try {
      for (const name of new Set(globs.flatMap((glob) => matchGlob(glob, files)))) {
        const { fullPath: path } = await requireFile(folder, name);
        const before = rows;
        for await (const { row } of await openTable({ path, name, schema, exact: true }))
          rows = before + row;
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      report.add(fileError(CARD_MISMATCH, CARD_PATH, `${about} ${error.message}`));
      continue;
    }
    const promised = info?.splits?.find(({ name }) => name === split)?.num_examples ?? rows;
    if (promised === rows) continue;
    report.add(
      fileError(
        CARD_MISMATCH,
        CARD_PATH,
        `${about} the split ${split} promises ${promised} rows, and has ${rows}`,
      ),
    );
  }
}
