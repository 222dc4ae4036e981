import type { SignatureRow } from '@benchmint/schemas';
import { looksLikeFormula } from '@benchmint/tables';

const NAMES = ['contrast', 'feature', 'gene'] as const;

/** The names that a spreadsheet would run, each once. */
export function findFormulas(rows: readonly SignatureRow[]): string[] {
  const names = rows.flatMap((row) => NAMES.flatMap((column) => row[column] ?? []));
  return [...new Set(names.filter(looksLikeFormula))];
}

/** A spreadsheet takes a cell that starts with an apostrophe as text. */
export function escapeFormulas(row: SignatureRow): SignatureRow {
  const escaped = { ...row };
  for (const column of NAMES)
    if (looksLikeFormula(row[column])) escaped[column] = `'${row[column]}`;
  return escaped;
}
