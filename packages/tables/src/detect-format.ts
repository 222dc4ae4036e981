import { InputError } from '@benchmint/errors';

/** Formats that users mistake for tables, by their first bytes. */
const UNSUPPORTED: [start: string, what: string][] = [
  ['\xd0\xcf\x11\xe0', 'an old .xls or password-protected workbook'],
  ['\x89HDF', 'an HDF5 file'],
  ['%PDF', 'a PDF'],
  ['BZh9', 'compressed with bzip2'],
  ['\xfd7zXZ', 'compressed with xz'],
  ['\x28\xb5\x2f\xfd', 'compressed with zstd'],
  ['\xfe\xff', 'big-endian UTF-16'],
  ['\xff\xfe{\x00', 'JSON in UTF-16'],
  ['version https://git-lfs', 'a Git LFS pointer, not the data that it points to'],
];

/** JSON that is not one row a line. */
const NOT_JSON_LINES: [start: RegExp, what: string][] = [
  [/^\[\s*\{/, 'one JSON array'],
  [/^\{[\r\n]+\s+"/, 'JSON that is spread over lines, not one row a line'],
];

/** Goes by content, because pulled sources are stored by hash and users' extensions mislead. */
export function detectFormat(
  name: string,
  head: Buffer,
): 'xlsx' | 'parquet' | 'jsonl' | 'delimited' {
  const start = head.toString('latin1');
  if (start.startsWith('PK\x03\x04')) return 'xlsx';
  if (start.startsWith('PAR1')) return 'parquet';
  const text = head.toString().trimStart();
  const what =
    NOT_JSON_LINES.find(([pattern]) => pattern.test(text))?.[1] ??
    UNSUPPORTED.find(([bytes]) => start.startsWith(bytes))?.[1];
  if (what) {
    throw new InputError(
      `${name}: this is ${what}. Save the table as CSV, TSV or JSON Lines in UTF-8 (gzip is fine), or as xlsx or Parquet.`,
    );
  }
  return text.startsWith('{') ? 'jsonl' : 'delimited';
}
