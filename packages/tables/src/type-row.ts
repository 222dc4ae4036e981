import type { Column } from './columns';
import { trimCell } from './grid';
import { SAMPLE_ROWS } from './limits';
import { BadCell, type CellReader } from './read-cell';
import { type DecimalMark, decimalMarkOf } from './read-number';
import type { Row, Values } from './table';

/** A row whose cells stand in the order of the wanted columns, and have no types yet. */
export interface RawRow extends Pick<Row, 'line' | 'fault'> {
  cells: readonly unknown[];
}

export function typeRow(
  raw: RawRow,
  row: number,
  columns: readonly Column[],
  readCell: CellReader,
): Row {
  const values: Values = {};
  let { fault } = raw;
  let index = 0;
  for (const column of columns) {
    const cell = raw.cells[index++];
    if (cell === undefined && (fault || !column.required)) continue;
    const value = readCell(cell, column);
    if (value instanceof BadCell) fault ??= { kind: 'schema-violation', message: value.message };
    values[column.name] = value instanceof BadCell ? value.text : value;
  }
  return { row, line: raw.line, values, fault };
}

/** The decimal mark that a file's first rows show. It is unknown where they show both. */
export async function decimalMarkIn(
  batches: AsyncIterable<RawRow[]>,
  columns: readonly Column[],
): Promise<DecimalMark | undefined> {
  const numeric = columns.map(({ type }) => type === 'number' || type === 'integer');
  const sample: RawRow[] = [];
  for await (const batch of batches) {
    if (sample.push(...batch.slice(0, SAMPLE_ROWS - sample.length)) === SAMPLE_ROWS) break;
  }
  const shows = (mark: DecimalMark): boolean =>
    sample.some(({ cells }) =>
      cells.some(
        (cell, index) =>
          numeric[index] &&
          typeof cell === 'string' &&
          cell.includes(mark) &&
          decimalMarkOf(trimCell(cell)) === mark,
      ),
    );
  const shown = ([',', '.'] as const).filter(shows);
  return shown.length === 1 ? shown[0] : undefined;
}
