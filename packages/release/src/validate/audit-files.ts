import { compileSchema } from '@benchmint/tables';
import type { Reporter } from '../findings';
import type { Kind } from '../kind';
import { recogniseTable } from './recognise-table';
import { runKindChecks } from './run-kind-checks';
import { type ScreenedTable, screenTable } from './screen-table';

/** Runs a kind's checks on bare files, read as users save them. */
export async function auditFiles(params: {
  kind: Kind;
  files: readonly { path: string; name: string; sheet?: string | undefined }[];
  parameters?: unknown;
  report: Reporter;
}): Promise<void> {
  const { kind, parameters, report } = params;
  const tables: ScreenedTable[] = [];
  for (const file of params.files) {
    const { roleName, role, table } = await recogniseTable(file, [kind]);
    tables.push(
      screenTable({
        ...{ name: file.name, role: roleName, key: role.key ?? [], report },
        open: () => Promise.resolve(table),
        checks: [compileSchema(role.schema, { removeAdditional: true })],
      }),
    );
  }
  await runKindChecks(kind, {
    origin: { type: 'bare' },
    parameters,
    tables,
    documents: new Map(),
    report,
  });
}
