import { quote } from '@benchmint/errors';
import type { Reporter } from '@benchmint/release';
import type { SignatureRow } from '@benchmint/schemas';
import { tiedShare } from '../effects';
import { type DateCell, describeDate } from '../genes/read-genes';
import { findFormulas } from '../table/formulas';

export function reportDates(file: string, dates: readonly DateCell[], report: Reporter): void {
  for (const date of dates) {
    const { row, line, text } = date;
    const message = describeDate(date);
    report.add({
      check: 'gene-turned-into-date',
      severity: 'warning',
      file,
      row,
      line,
      subject: { gene: text },
      message,
    });
  }
}

export function reportFormulas(
  file: string,
  rows: readonly SignatureRow[],
  report: Reporter,
): void {
  for (const name of findFormulas(rows)) {
    const message = `a spreadsheet would run ${quote(name)} as a formula`;
    report.add({ check: 'text-looks-like-formula', severity: 'warning', file, message });
  }
}

export function reportTies(file: string, scores: readonly number[], report: Reporter): void {
  const share = tiedShare(scores);
  if (share <= 0.5) return;
  const message = `${Math.round(100 * share)}% of its genes tie with another, so their order, and any GSEA of it, is arbitrary`;
  report.add({ check: 'ranking-mostly-ties', severity: 'warning', file, message });
}

export function reportSelection(file: string, consequence: string, report: Reporter): void {
  const message = `it holds only significant or selected genes, ${consequence}`;
  report.add({ check: 'only-significant-genes', severity: 'warning', file, message });
}
