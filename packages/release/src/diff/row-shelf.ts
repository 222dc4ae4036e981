import { withNamelessFile } from '@benchmint/sources/files';
import { numberList, type Values } from '@benchmint/tables';
import { appendFileSync, readSync } from 'node:fs';

const HELD_CHARACTERS = 1_000_000;

/** Rows that wait on disk, since a new model changes every row of a substrate. */
export interface RowShelf {
  /** Returns the row's place, counted from 0. */
  put(values: Values): number;
  get(place: number): Values;
}

export function withRowShelf<Result>(work: (shelf: RowShelf) => Promise<Result>): Promise<Result> {
  return withNamelessFile((fd) => {
    const starts = numberList();
    let size = 0;
    starts.push(size);
    let held = '';
    const flush = (): void => {
      if (held !== '') appendFileSync(fd, held);
      held = '';
    };
    return work({
      put(values) {
        const text = JSON.stringify(values);
        if ((held += text).length > HELD_CHARACTERS) flush();
        return starts.push((size += Buffer.byteLength(text))) - 1;
      },
      get(place) {
        flush();
        const [start = 0, end = 0] = starts.values().subarray(place, place + 2);
        const bytes = Buffer.allocUnsafe(end - start);
        readSync(fd, bytes, 0, bytes.length, start);
        return JSON.parse(bytes.toString()) as Values;
      },
    });
  });
}
