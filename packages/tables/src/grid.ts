export type Cell = string | number | boolean | Date | null;

/** One row of a delimited file or a sheet, before it is known which row is the header. */
export interface GridRow {
  line: number;
  cells: Cell[];
  /** Set on the last row of a file that cannot be parsed past it. */
  stop?: string;
}

/** One way to see a file as rows of cells: under one separator, or one sheet of a workbook. */
export interface Grid {
  label: string;
  /** In batches, because waiting for each row would cost more than parsing it. */
  batches(): AsyncIterable<GridRow[]> | Iterable<GridRow[]>;
}

export function isBlank(cell: Cell | undefined): boolean {
  return cell === undefined || cell === null || (typeof cell === 'string' && !/\S/.test(cell));
}

export async function* rowsOf(grid: Grid): AsyncGenerator<GridRow> {
  for await (const batch of grid.batches()) yield* batch;
}

/** A cell's text, less the padding and the quotes that `a, "b"` leaves around its second field. */
export function trimCell(cell: string): string {
  const text = cell.trim();
  const isQuoted = cell.startsWith(' ') && /^".*"$/s.test(text);
  return isQuoted ? text.slice(1, -1).replaceAll('""', '"').trim() : text;
}

/** Stands in for the value of a formula that a script wrote and no spreadsheet has computed. */
export const UNCOMPUTED = '#UNCOMPUTED!';

export function isSpreadsheetError(text: string): boolean {
  return /^#(N\/A|NAME\?|(DIV\/0|VALUE|REF|NUM|NULL|SPILL|CALC|UNCOMPUTED)!)$/.test(text);
}
