import { InputError } from '@benchmint/errors';
import type { AuditInput, CheckInput, Finding } from '@benchmint/release';
import type { FigureGroup } from '@benchmint/release/report';
import type { PaperRow, TaskRow } from '@benchmint/schemas';
import type { Table } from '@benchmint/tables';
import type { Parameters } from '../parameters';
import { parseTaskA } from '../tasks/wording';
import { balanceFigure } from './balance-figure';
import { paperChooser, paperFigure } from './paper-figure';
import { readBareFile } from './read-bare-file';

export type Entry = PaperRow | Pick<TaskRow, 'messages'>;

interface Source {
  name: string;
  entries: AsyncIterable<Entry>;
}

export function figures(
  { tables }: CheckInput<Parameters>,
  flagged: readonly Finding[],
): AsyncGenerator<FigureGroup> {
  const read = tables.filter(({ role }) => role === 'task' || role === 'papers') as Table<Entry>[];
  return groupsOf(
    read.map((table) => ({ name: table.name, entries: valuesOf(table) })),
    flagged,
  );
}

export function auditFigures(
  { files }: AuditInput<Parameters>,
  flagged: readonly Finding[],
): AsyncGenerator<FigureGroup> {
  return groupsOf(
    files.map((file) => ({ name: file.name, entries: readBareFile(file) })),
    flagged,
  );
}

async function* groupsOf(
  sources: readonly Source[],
  flagged: readonly Finding[],
): AsyncGenerator<FigureGroup> {
  const findingsOn = paperChooser(flagged);
  const balance: FigureGroup = { title: 'Relation balance', notes: [], figures: [] };
  const papers: FigureGroup = { title: 'Flagged papers', notes: [], figures: [] };

  for (const { name, entries } of sources) {
    const counts = new Map<string, number>();
    try {
      for await (const entry of entries) {
        const relations = 'messages' in entry ? [parseTaskA(entry) ?? []].flat() : entry.relations;
        for (const { relation } of relations) counts.set(relation, (counts.get(relation) ?? 0) + 1);
        if ('messages' in entry) continue;
        const findings = findingsOn(entry);
        if (findings.length > 0) papers.figures.push(paperFigure(entry, findings));
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      balance.notes.push(`Not read to its end: ${error.message}`);
    }
    if (counts.size > 0) balance.figures.push(balanceFigure(name, counts));
  }
  if (balance.figures.length === 0) balance.notes.push('No relations were found.');
  // A caption starts with the name of its check.
  papers.figures.sort((a, b) => a.caption.localeCompare(b.caption, 'en'));
  papers.notes.push(
    papers.figures.length > 0
      ? 'One paper that each check flagged, with its extracted entities highlighted.'
      : flagged.some(({ subject }) => subject?.pubmed_id)
        ? 'Papers were flagged, but their text is not in the rows that could be read here.'
        : 'No paper was flagged.',
  );
  yield balance;
  yield papers;
}

async function* valuesOf(table: Table<Entry>): AsyncGenerator<Entry> {
  for await (const { values } of table) yield values;
}
