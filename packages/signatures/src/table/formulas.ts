import type { SignatureRow } from '@benchmint/schemas';
import { looksLikeFormula } from '@benchmint/tables';

const NAMES = ['contrast', 'feature', 'gene'] as const;

/** The names that a spreadsheet would run, each once. */
export function findFormulas(rows: readonly SignatureRow[]): string[] {
  const found = new Set<string>();
  for (const row of rows)
    for (const column of NAMES) if (looksLikeFormula(row[column])) found.add(String(row[column]));
  return [...found];
}

/** A spreadsheet takes a cell that starts with an apostrophe as text. */
export function escapeFormulas(row: SignatureRow): SignatureRow {
  const escaped = { ...row };
  for (const column of NAMES)
    if (looksLikeFormula(row[column])) escaped[column] = `'${row[column]}`;
  return escaped;
}
