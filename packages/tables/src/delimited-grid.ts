import Papa from 'papaparse';
import type { Grid, GridRow } from './grid';
import { MAX_QUOTED_LENGTH, MEGABYTE } from './limits';
import type { Text } from './open-text';

const STRAY_QUOTE =
  'a quote stands in the middle of a field. Put the whole field in quotes, and double the quotes inside it';
const OPEN_QUOTE =
  'a quote is opened and never closed. Close it, or check whether the file is cut off';
const LONG_QUOTE = `a quoted field is longer than the limit of ${MAX_QUOTED_LENGTH / MEGABYTE} MB. Look for a quote that is never closed`;

export function delimitedGrid(text: Text, delimiter: string): Grid {
  return {
    label: delimiter,
    async *batches(): AsyncGenerator<GridRow[]> {
      const parser = new Papa.Parser({ delimiter, newline: '\n' });
      let line = 1;
      /** The start of a row whose quoted field runs on into the next block. */
      let pending = '';
      const stop = (reason: string): GridRow[] => [{ line, cells: [], stop: reason }];

      for await (const block of text.blocks()) {
        const input = pending + block;
        const { data, errors, meta } = parser.parse(input, 0, true) as Papa.ParseResult<string[]>;
        const mayHoldLineBreaks = input.includes('"');
        yield data.slice(0, errors[0]?.row).map((cells) => {
          const row = { line, cells };
          line += mayHoldLineBreaks ? cells.join('').split('\n').length : 1;
          return row;
        });
        pending = input.slice(meta.cursor);
        if (errors.length > 0 || pending.length > MAX_QUOTED_LENGTH) {
          yield stop(errors.length > 0 ? STRAY_QUOTE : LONG_QUOTE);
          return;
        }
      }
      if (pending !== '') yield stop(OPEN_QUOTE);
    },
  };
}
