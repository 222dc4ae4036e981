import { InputError } from '@benchmint/errors';
import {
  createKeyIndex,
  describeKey,
  keyOf,
  type Row,
  type Table,
  type Values,
} from '@benchmint/tables';
import { hash } from 'node:crypto';

export type Key = Record<string, string>;

export interface ChangedRow {
  key: Key;
  /** A nested value, such as a whole panel, is named without being shown. */
  columns: Record<string, { from?: unknown; to?: unknown }>;
}

export interface RowDiff {
  added: Key[];
  removed: Key[];
  changed: ChangedRow[];
}

/** Compares two tables by key, in these columns. It holds a fingerprint of each row, and the rows that differ. */
export async function diffRows(params: {
  from: Table;
  to: Table;
  key: string[];
  columns: string[];
}): Promise<RowDiff> {
  const { from, to, key, columns } = params;
  const namedKey = (values: Values): Key =>
    Object.fromEntries(key.map((column) => [column, String(values[column])]));
  const fingerprint = (values: Values): number =>
    parseInt(
      hash('sha1', JSON.stringify(columns.map((column) => values[column]))).slice(0, 13),
      16,
    );

  const index = createKeyIndex();
  /** NaN once the newer table has shown the row. */
  const fingerprints: number[] = [];
  for await (const row of from) {
    requireSound(
      from,
      row,
      index.claim(keyOf(row.values, key), fingerprints.length) !== undefined,
      key,
    );
    fingerprints.push(fingerprint(row.values));
  }

  const diff: RowDiff = { added: [], removed: [], changed: [] };
  const newer = new Map<number, Values>();
  let matched = 0;
  for await (const row of to) {
    const at = index.claim(keyOf(row.values, key), fingerprints.length);
    requireSound(to, row, at !== undefined && Number.isNaN(fingerprints[at]), key);
    if (at === undefined) {
      diff.added.push(namedKey(row.values));
      fingerprints.push(NaN);
      continue;
    }
    if (fingerprints[at] !== fingerprint(row.values)) newer.set(at, row.values);
    fingerprints[at] = NaN;
    matched += 1;
  }
  if (newer.size === 0 && matched + diff.added.length === fingerprints.length) return diff;

  for await (const { row, values } of from) {
    const changed = newer.get(row - 1);
    if (changed)
      diff.changed.push({
        key: namedKey(values),
        columns: changedColumns(values, changed, columns),
      });
    else if (!Number.isNaN(fingerprints[row - 1])) diff.removed.push(namedKey(values));
  }
  return diff;
}

function requireSound(
  table: Table,
  { line, values, fault }: Row,
  isRepeat: boolean,
  key: string[],
): void {
  const problem =
    fault?.message ?? (isRepeat ? `${describeKey(values, key)} stands twice` : undefined);
  if (problem !== undefined)
    throw new InputError(
      `${table.name}, line ${line}: ${problem}. Run "benchmint validate" on the release.`,
    );
}

function changedColumns(from: Values, to: Values, columns: string[]): ChangedRow['columns'] {
  const isNested = (value: unknown): boolean => typeof value === 'object' && value !== null;
  return Object.fromEntries(
    columns
      .filter((column) => JSON.stringify(from[column]) !== JSON.stringify(to[column]))
      .map((column) => [
        column,
        isNested(from[column]) || isNested(to[column])
          ? {}
          : { from: from[column], to: to[column] },
      ]),
  );
}
