import { compileSchema } from '@benchmint/tables';
import type { Reporter } from '../findings';
import type { Kind } from '../kind';
import { recogniseTable } from './recognise-table';
import { runKindChecks } from './run-kind-checks';
import { type ScreenedTable, screenTable } from './screen-table';

/** Runs a kind's checks on bare files, read as users save them. */
export async function auditFiles(params: {
  kind: Kind;
  paths: readonly string[];
  parameters?: unknown;
  sheet?: string | undefined;
  report: Reporter;
}): Promise<void> {
  const { kind, parameters, sheet, report } = params;
  const tables: ScreenedTable[] = [];
  for (const path of new Set(params.paths)) {
    const { roleName, role, table } = await recogniseTable({ path, sheet }, [kind]);
    tables.push(
      screenTable({
        ...{ name: path, role: roleName, key: role.key ?? [], report },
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
