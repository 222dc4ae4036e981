import { InputError } from '@benchmint/errors';
import type { AuditInput, Reporter } from '@benchmint/release';
import { holdsOnlySignificant } from '../effects';
import type { Parameters } from '../parameters';
import { OtherTableError } from '../sheets/other-table-error';
import { readSignature, type Signature } from '../table/read-signature';
import { reportDates, reportFormulas, reportSelection, reportTies } from './check-table';

const NEED_TASKS = ['ground-truth-leaks', 'species-mismatch', 'gene-direction-contradicted'];

/** Checks papers' tables that belong to no release. */
export async function audit({ files, report }: AuditInput<Parameters>): Promise<void> {
  const others: { file: string; error: OtherTableError }[] = [];
  for (const file of files) {
    try {
      checkSignature(file.name, await readSignature(file), report);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (files.length === 1) throw new InputError(explain(error));
      // One table that cannot be read should not hide what the others show.
      if (error instanceof OtherTableError) others.push({ file: file.name, error });
      else reportUnreadable(file.name, error, report);
    }
  }
  // Counts and sample sheets may lie among signatures, but an audit of nothing must not pass.
  for (const { file, error } of others) {
    const reason = `it was not read as a signature: ${error.reason}`;
    if (others.length < files.length) report.skip({ check: 'science', file, reason });
    else reportUnreadable(file, error, report);
  }
  for (const check of NEED_TASKS)
    report.skip({ check, reason: 'a bare table has no task to hold it against' });
}

function checkSignature(file: string, { rows, dates }: Signature, report: Reporter): void {
  reportDates(file, dates, report);
  reportFormulas(file, rows, report);
  if (holdsOnlySignificant(rows)) reportSelection(file, 'so it cannot be a background', report);
  const effects = rows.flatMap(({ contrast, effect }) =>
    contrast === rows[0]?.contrast ? (effect ?? []) : [],
  );
  reportTies(file, effects, report);
}

function reportUnreadable(file: string, error: InputError, report: Reporter): void {
  report.add({ check: 'unreadable-file', severity: 'error', file, message: explain(error) });
}

/** The reader's messages offer flags that `audit` does not have. */
function explain({ message }: InputError): string {
  return /, or columns\.\w+ in a recipe/.test(message)
    ? `${message} That flag is one of "benchmint signature": run it first, and audit what it writes.`
    : message;
}
