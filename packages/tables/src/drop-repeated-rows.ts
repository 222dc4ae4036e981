import { InputError, quote } from '@benchmint/errors';
import { createKeyIndex, describeKey, keyOf } from './key-index';
import { deriveTable, type Row, type Table, type Values } from './table';

export const REPEAT_REASON = 'exact repeat of an earlier row';

/**
 * The table without rows that repeat an earlier one exactly. Two rows that share a key and
 * disagree are an error, thrown before the iteration ends. `repeats` counts the last pass's drops.
 */
export function dropRepeatedRows<Shape extends object>(
  table: Table<Shape>,
  key: readonly string[],
): { table: Table<Shape>; repeats: () => number } {
  let dropped = 0;
  return { table: deriveTable(table, distinctRows), repeats: () => dropped };

  async function* distinctRows(): AsyncGenerator<Row<Shape>> {
    dropped = 0;
    const firstLines = createKeyIndex();
    const repeats = new Map<number, Row<Shape>>();
    for await (const row of table) {
      const firstLine = firstLines.claim(keyOf(row.values, key), row.line);
      if (firstLine === undefined) {
        yield row;
        continue;
      }
      const earlier = repeats.get(firstLine);
      if (earlier) requireSame(earlier, row);
      else repeats.set(firstLine, row);
      dropped += 1;
    }
    if (repeats.size === 0) return;
    // The first rows were not kept, so they are read again; most tables have no repeats.
    for await (const first of table) {
      const repeat = repeats.get(first.line);
      if (repeat) requireSame(first, repeat);
    }
  }

  function requireSame(first: Row<Shape>, second: Row<Shape>): void {
    for (const [column, value] of Object.entries(first.values)) {
      const other = (second.values as Values)[column];
      if (JSON.stringify(value) === JSON.stringify(other)) continue;
      throw new InputError(
        `${table.name}, lines ${first.line} and ${second.line}: both hold ` +
          `${describeKey(first.values, key)}, but ${column} is ${quote(value)} in one and ` +
          `${quote(other)} in the other. Keep one of them, or withdraw the key in a recipe.`,
      );
    }
  }
}
