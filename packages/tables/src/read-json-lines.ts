import { type Column, foldName } from './columns';
import type { Text } from './open-text';
import { locate } from './locate-columns';
import { parseStrictJson } from './strict-json';
import type { Row, Values } from './table';
import type { RawRow } from './type-row';

/** Each line's object, exactly as it is written. */
export async function* readJsonLines(text: Text): AsyncGenerator<Row> {
  let line = 0;
  let row = 0;
  for await (const block of text.blocks()) {
    for (const json of block.slice(0, -1).split('\n')) {
      line += 1;
      if (/\S/.test(json)) yield { row: ++row, line, ...parseLine(json) };
    }
  }
}

function parseLine(json: string): Pick<Row, 'values' | 'fault'> {
  const { value, problem } = parseStrictJson(json);
  if (problem !== undefined) {
    return { values: {}, fault: { kind: 'non-strict-json', message: problem } };
  }
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) {
    return { values: value as Values };
  }
  const message = 'the line is not a JSON object; JSON Lines has one object a line';
  return { values: {}, fault: { kind: 'malformed-row', message } };
}

/** The wanted columns of each object, whatever the letter case of its keys. */
export async function* pickColumns(
  name: string,
  rows: AsyncIterable<Row>,
  columns: readonly Column[],
): AsyncGenerator<RawRow[]> {
  let last = { keys: '', positions: columns.map(() => -1) };
  for await (const { line, values, fault } of rows) {
    const keys = Object.keys(values);
    if (JSON.stringify(keys) !== last.keys) {
      last = {
        keys: JSON.stringify(keys),
        positions: locate(`${name}, line ${line}`, keys, columns, foldName),
      };
    }
    const cells = Object.values(values);
    yield [{ line, fault, cells: last.positions.map((position) => cells[position]) }];
  }
}
