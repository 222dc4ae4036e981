import { NoHeaderError, openTable, type Table } from '@benchmint/tables';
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
