import { type PaperRow, paperRowSchema, type TaskRow } from '@benchmint/schemas';
import { checkRow, compileSchema, type Schema, type Table } from '@benchmint/tables';
import { recognise } from '../checks/audit';
import {
  BARE_TASK_SCHEMA,
  PAPER_SCHEMA,
  papersOf,
  PATHWAY_SCHEMA,
  type PathwayRecord,
} from '../inputs/published-records';

/** The papers or task rows of an audited file, less those that the audit has rejected. */
export async function* readBareFile(file: {
  path: string;
  name: string;
}): AsyncGenerator<PaperRow | Pick<TaskRow, 'messages'>> {
  const { layout, table } = await recognise(file);
  if (layout === 'tasks') yield* fitting<TaskRow>(table, BARE_TASK_SCHEMA);
  else if (layout === 'papers') yield* fitting<PaperRow>(table, paperRowSchema);
  else yield* papersIn(table);
}

async function* papersIn(records: Table): AsyncGenerator<PaperRow> {
  const check = compileSchema(PAPER_SCHEMA);
  for await (const record of fitting<PathwayRecord>(records, PATHWAY_SCHEMA))
    yield* papersOf({
      ...record,
      pubmed: record.pubmed.filter((paper) => check(paper).length === 0),
    });
}

async function* fitting<Shape>(table: Table, schema: Schema): AsyncGenerator<Shape> {
  const checks = [compileSchema(schema, { removeAdditional: true })];
  for await (const row of table) if (!checkRow(row, checks)) yield row.values as Shape;
}
