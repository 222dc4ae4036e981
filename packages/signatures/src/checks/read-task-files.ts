import { InputError } from '@benchmint/errors';
import type { CheckInput } from '@benchmint/release';
import { type SignatureRow, signatureRowSchema, type TaskFile } from '@benchmint/schemas';
import { openTable, requireValidRows } from '@benchmint/tables';
import { openText, type TableFile } from '@benchmint/tables/grids';
import { readGeneList } from '../genes/read-gene-list';
import type { Parameters, Task } from '../parameters';
import { cleanPath, originalStem, stepPath } from '../release-paths';
import { readSignature } from '../table/read-signature';
import type { Identifiers } from './check-species';
import { reportDates, reportFormulas } from './check-table';
import { type Measured, measuredIn } from './gene-evidence';

export interface TaskFiles {
  measured: Measured[];
  identifiers: Identifiers[];
  /** Whether every file could be read. */
  isWhole: boolean;
}

/** Reads a task's files from a release, and reports what is wrong inside each, once. */
export function taskFileReader(
  { attachments = new Map(), report }: CheckInput<Parameters>,
  parameters: Parameters,
): (task: Task) => Promise<TaskFiles> {
  const seen = new Set<string>();
  const isNew = (key: string): boolean => seen.size < seen.add(key).size;

  return async (task) => {
    const files: TaskFiles = { measured: [], identifiers: [], isWhole: true };
    async function open(name: string, read: (file: TableFile) => Promise<void>): Promise<void> {
      try {
        const path = attachments.get(name);
        if (path === undefined) throw new InputError(`${name}: it is missing, or not listed.`);
        await read({ path, name });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        files.isWhole = false;
        if (isNew(`error ${name}`))
          report.add({
            check: 'unreadable-file',
            severity: 'error',
            file: name,
            message: error.message,
          });
      }
    }
    function keep(
      path: string,
      owner: Pick<TaskFile, 'name' | 'genes'>,
      rows: SignatureRow[],
    ): void {
      const measured = measuredIn(owner, rows);
      files.measured.push(measured);
      const features = rows.flatMap(({ feature }) => feature ?? []);
      files.identifiers.push({ path, features, symbols: [...measured.genes.keys()] });
    }
    const openClean = (path: string, { name }: { name: string }): Promise<void> =>
      open(path, async (file) => {
        const rows = await readStandardTable(file);
        keep(path, { name }, rows);
        if (isNew(`formulas ${path}`)) reportFormulas(path, rows, report);
      });

    for (const file of task.files) {
      const { signature, genes, sheet } = file;
      const stem = originalStem(parameters, file);
      const original =
        [...attachments.keys()].find((path) => path.replace(/\.\w+(\.gz)?$/, '') === stem) ?? stem;
      if (signature) await openClean(cleanPath(parameters, task, file), file);
      await open(original, async (found) => {
        const table = { ...found, sheet };
        const isFirst = isNew(`${original} ${sheet}`);
        if (genes) {
          const { rows, dates } = await readGeneList(table, genes);
          keep(original, file, rows);
          if (isFirst) reportDates(original, dates, report);
        } else if (!signature) {
          files.identifiers.push({
            path: original,
            features: await firstFields(found),
            symbols: [],
          });
        } else if (isFirst) {
          reportDates(
            original,
            (await readSignature(table, { hints: signature.columns })).dates,
            report,
          );
        }
      });
    }
    for (const step of task.steps) if (step.deseq2) await openClean(stepPath(task, step), step);
    return files;
  };
}

export async function readStandardTable(file: TableFile): Promise<SignatureRow[]> {
  const table = await openTable({ ...file, schema: signatureRowSchema, exact: true });
  const rows: SignatureRow[] = [];
  for await (const { values } of requireValidRows<SignatureRow>(table, signatureRowSchema))
    rows.push(values);
  return rows;
}

/** What the first lines of a file start with: in a count matrix, its genes. */
async function firstFields(file: TableFile): Promise<string[]> {
  const { head } = await openText(file);
  return head.toString().match(/(?<=^"?)[^",;\t\r\n]+/gm) ?? [];
}
