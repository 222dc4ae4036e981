import { InputError } from '@benchmint/errors';
import { frontMatterOf } from '@benchmint/hub';
import { isTableName } from '@benchmint/tables';
import { posix } from 'node:path';
import { type CardConfig, globsOf, matchGlob } from '../card/read-card';
import type { Reporter } from '../findings';
import { findFile, readText } from '../folder/read-files';
import type { ReleaseFolder } from '../folder/release-folder';
import type { Kind } from '../kind';
import { CARD_PATH } from '../layout';
import { auditFiles } from './audit-files';
import { checkCardClaims } from './card-claims';
import { CARD_MISMATCH, checkAnyCard } from './card-rules';
import { tryToRecognise } from './recognise-table';

/** A dataset can be a terabyte of shards that no kind knows, and each must be downloaded to be tried. */
const MAX_UNRECOGNISED = 10;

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
  const text = file && (await readText(file, report));
  // Others' cards need no YAML.
  const card = checkAnyCard(text && frontMatterOf(text) ? text : undefined, paths, report);

  if (card?.configs?.length) {
    for (const config of card.configs) {
      const files = filesOf(config, paths);
      await checkScience(files, dataset);
      await checkCardClaims({ card, config, files, folder, report });
    }
    return;
  }
  if (card)
    report.skip({ check: CARD_MISMATCH, file: CARD_PATH, reason: 'the card has no configs' });
  const tables = paths.filter(isTableName);
  if (tables.length === 0)
    throw new InputError(
      `${folder.name} has no manifest, no configs and no tables, so there is nothing to check.`,
    );
  await checkScience(tables, dataset);
}

function filesOf(config: CardConfig, paths: readonly string[]): string[] {
  if (config.data_files === undefined)
    return matchGlob(posix.join(config.data_dir ?? '.', '**'), paths).filter(isTableName);
  return [...new Set(globsOf(config).flatMap((glob) => matchGlob(glob, paths)))];
}

async function checkScience(
  paths: readonly string[],
  { folder, kinds, report }: BareDataset,
): Promise<void> {
  let unrecognised = 0;
  for (const name of paths) {
    if (!isTableName(name) || unrecognised === MAX_UNRECOGNISED) {
      const reason = isTableName(name)
        ? `no kind recognised ${unrecognised} files before it`
        : 'it is not CSV, TSV, JSON Lines or Parquet';
      report.skip({ check: 'science', file: name, reason });
      continue;
    }
    const found = await findFile(folder, name, report);
    const file = found && { path: found.fullPath, name };
    const known = file && (await tryToRecognise(file, kinds, report));
    if (known) await auditFiles({ kind: known.kind, files: [file], report });
    else unrecognised += 1;
  }
}
