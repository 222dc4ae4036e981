import { InputError } from '@benchmint/errors';
import { NoHeaderError, openTable, type Table } from '@benchmint/tables';
import { fileError, type Reporter } from '../findings';
import type { Kind, Role } from '../kind';

export interface Recognised {
  kind: Kind;
  roleName: string;
  role: Role;
  table: Table;
}

/** Which sort of table a file is, by its columns. If none, it throws the first sort's complaint. */
export async function recogniseTable(
  file: { path: string; name?: string; sheet?: string | undefined },
  kinds: readonly Kind[],
): Promise<Recognised> {
  const complaints: unknown[] = [];
  for (const kind of kinds) {
    for (const [roleName, role] of Object.entries(kind.roles).filter(([, { key }]) => key)) {
      try {
        return { kind, roleName, role, table: await openTable({ ...file, schema: role.schema }) };
      } catch (error) {
        if (!(error instanceof NoHeaderError)) throw error;
        complaints.push(error);
      }
    }
  }
  throw complaints[0];
}

/** The same, for a file among others: one that no kind knows is reported as skipped. */
export function tryToRecognise(
  file: { path: string; name: string },
  kinds: readonly Kind[],
  report: Reporter,
): Promise<Recognised | undefined> {
  return recogniseTable(file, kinds).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    if (error instanceof NoHeaderError)
      report.skip({
        check: 'science',
        file: file.name,
        reason: `no kind recognises its columns: ${error.message}`,
      });
    else report.add(fileError('unreadable-file', file.name, error.message));
    return undefined;
  });
}
