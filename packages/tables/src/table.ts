export type Values = Record<string, unknown>;

/** Why a row cannot be trusted. The kinds are the names of the checks that report them. */
export interface Fault {
  kind: 'malformed-row' | 'non-strict-json' | 'schema-violation';
  message: string;
}

export interface Row<Shape = Values> {
  /** Counted from 1, over data rows alone. */
  row: number;
  /** Where the row starts, as an editor or a spreadsheet numbers it. */
  line: number;
  values: Shape;
  fault?: Fault | undefined;
}

/** Rows that stream from a file. Each iteration opens it again. */
export interface Table<Shape = Values> extends AsyncIterable<Row<Shape>> {
  /** What messages call it. */
  name: string;
}

export interface TableFile {
  path: string;
  /** What messages call it, where the path would mean nothing to the user. */
  name: string;
  sheet?: string | undefined;
}

export function deriveTable<Shape>(
  { name }: { name: string },
  rows: () => AsyncIterator<Row<Shape>>,
): Table<Shape> {
  return { name, [Symbol.asyncIterator]: rows };
}
