import { quote } from '@benchmint/errors';
import type { ReleaseDiff, TableDiff } from './diff-releases';
import type { Key } from './diff-table';
import { describeAdvice } from './judge-version';

/** The differences in lines of plain text, with up to `examples` rows of each sort. */
export function describeDiff(diff: ReleaseDiff, examples: number): string[] {
  const { from, to } = diff;
  const changes = (what: 'release' | 'sources' | 'parameters'): string[] =>
    diff[what].map(
      ({ path, from: before, to: after }) => `${what}.${path}: ${quote(before)} → ${quote(after)}`,
    );
  const others = diff.files.filter(
    ({ path, change }) => change !== 'changed' || !diff.tables.some(({ file }) => file === path),
  );
  const { advice, reason } = describeAdvice(diff);
  return [
    `${from.name} ${from.version} → ${to.name} ${to.version}`,
    ...diff.tables.flatMap((table) => describeTable(table, examples)),
    ...others.map(({ path, change }) => `${path}: ${change}`),
    ...changes('release'),
    ...changes('sources'),
    ...changes('parameters'),
    `${advice}: ${reason}.`,
  ].map((line) => line.replace(/\p{Cc}/gu, ' '));
}

function describeTable(
  { file, added, removed, changed, columns, flippedLabels }: TableDiff,
  examples: number,
): string[] {
  const spell = (key: Key): string => `[${Object.values(key).join(', ')}]`;
  const list = (title: string, items: string[]): string[] =>
    items.length > 0 ? [`${title}: ${items.join(', ')}`] : [];
  const details = [
    ...list('columns added', columns.added),
    ...list('columns removed', columns.removed),
    ...list(
      'columns changed',
      Object.entries(columns.changed).map(([column, rows]) => `${column} (${rows})`),
    ),
    ...list(
      'labels flipped',
      flippedLabels.map(({ from, to, rows }) => `${quote(from)} → ${quote(to)} (${rows})`),
    ),
    ...added.slice(0, examples).map((key) => `+ ${spell(key)}`),
    ...removed.slice(0, examples).map((key) => `- ${spell(key)}`),
    ...changed.slice(0, examples).map((row) => {
      const values = Object.entries(row.columns).map(([column, value]) =>
        'to' in value ? `${column} ${quote(value.from)} → ${quote(value.to)}` : column,
      );
      return `~ ${spell(row.key)} ${values.join(', ')}`;
    }),
  ];
  return [
    `${file}: ${added.length} rows added, ${removed.length} removed, ${changed.length} changed`,
    ...details.map((line) => `  ${line}`),
  ];
}
