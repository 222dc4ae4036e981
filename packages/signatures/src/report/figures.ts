import { InputError } from '@benchmint/errors';
import type { AuditInput, CheckInput } from '@benchmint/release';
import type { FigureGroup } from '@benchmint/release/report';
import type { GeneEvidence, SignatureRow, SignatureTask } from '@benchmint/schemas';
import type { Table } from '@benchmint/tables';
import { readStandardTable } from '../checks/read-task-files';
import type { Parameters } from '../parameters';
import { cleanPath, stepPath } from '../release-paths';
import { readSignature } from '../table/read-signature';
import { enrichmentFigure } from './enrichment-figure';
import { evidenceFigure } from './evidence-figure';
import { addVolcanoes } from './volcano-figures';

/** A group for each task: its signatures, its enrichments, and the evidence for its keypoints. */
export async function* figures(input: CheckInput<Parameters>): AsyncGenerator<FigureGroup> {
  const { parameters, tables, attachments } = input;
  const withRole = (...roles: string[]): typeof tables =>
    tables.filter(({ role }) => roles.includes(role));
  const evidence = await valuesOf<GeneEvidence>(withRole('evidence'));

  for (const task of await valuesOf<SignatureTask>(withRole('tasks'))) {
    const title = [`Task ${task.id}`, task.paper_title ?? []].flat().join(': ');
    const group: FigureGroup = { title, notes: [], figures: [] };
    const own = evidence.filter((row) => row.task === task.id);
    const plan = parameters?.tasks.find(({ id }) => id === task.id);
    if (parameters && plan) {
      const signatures = [
        ...plan.files
          .filter(({ signature }) => signature)
          .map((file) => ({ name: file.name, path: cleanPath(parameters, plan, file) })),
        ...plan.steps
          .filter(({ deseq2 }) => deseq2)
          .map((step) => ({ name: step.name, path: stepPath(plan, step) })),
      ];
      if (signatures.length === 0) group.notes.push('It has no signature to draw as a volcano.');
      const truth = {
        texts: [task.ground_truth, ...task.keypoints],
        genes: own.map(({ gene }) => gene),
      };
      for (const { name, path } of signatures) {
        const rows = await orNote(readStandard(path, attachments?.get(path)), group);
        if (rows) addVolcanoes(group, name, rows, truth);
      }
      for (const step of plan.steps) {
        const table = withRole('ora', 'gsea').find(({ name }) => name === stepPath(plan, step));
        if (table) group.figures.push(enrichmentFigure(step.name, await valuesOf([table])));
      }
    }
    group.figures.push(evidenceFigure(task, own));
    yield group;
  }
}

export async function* auditFigures({
  files,
}: AuditInput<Parameters>): AsyncGenerator<FigureGroup> {
  for (const file of files) {
    const group: FigureGroup = { title: file.name, notes: [], figures: [] };
    const signature = await orNote(readSignature(file), group);
    if (signature) addVolcanoes(group, 'Signature', signature.rows);
    yield group;
  }
}

async function readStandard(name: string, path: string | undefined): Promise<SignatureRow[]> {
  if (path === undefined) throw new InputError(`${name} is missing, or not listed.`);
  return readStandardTable({ path, name });
}

/** One broken table should not hide the other figures. */
function orNote<Value>(reading: Promise<Value>, group: FigureGroup): Promise<Value | undefined> {
  return reading.catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    group.notes.push(`Not drawn: ${error.message}`);
    return undefined;
  });
}

async function valuesOf<Shape>(tables: Table<unknown>[]): Promise<Shape[]> {
  const rows: Shape[] = [];
  for (const table of tables) for await (const { values } of table) rows.push(values as Shape);
  return rows;
}
