import type { CardSection, CardTable } from '../kind';

/** Text that Markdown shows as it is, on one line. An underscore inside a word is already safe. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .replace(/[\\`*[\]|~$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/g, '\\$&')
    .replace(/&(?=#?\w+;)/g, '&amp;')
    .replaceAll('<', '&lt;');
}

export function renderSection({ heading, blocks }: CardSection): string {
  const body = blocks.map((block) => (typeof block === 'string' ? block : renderTable(block)));
  return [`## ${escapeMarkdown(heading)}`, ...body].join('\n\n');
}

function renderTable({ header, rows }: CardTable): string {
  const line = (cells: (string | number)[]): string =>
    `| ${cells.map((cell) => (typeof cell === 'number' ? cell.toLocaleString('en-US') : escapeMarkdown(cell))).join(' | ')} |`;
  return [line(header), line(header.map(() => '---')), ...rows.map(line)].join('\n');
}
