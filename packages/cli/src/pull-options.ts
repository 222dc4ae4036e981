import type { Progress, PullOptions } from '@benchmint/sources';
import progressBars from 'cli-progress';
import { printNote } from './terminal';

export interface PullFlags {
  mirror?: string;
  cache?: string;
  updateLock?: boolean;
  json?: boolean;
}

const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(1);

// The bar draws nothing unless standard error is a terminal.
const progress: Progress = {
  note: printNote,
  transfer(label, totalBytes) {
    const bar = new progressBars.SingleBar({
      format:
        totalBytes === undefined
          ? '{label} {done} MB'
          : '{label} [{bar}] {percentage}% {done}/{size} MB, {eta_formatted} left',
      barsize: 24,
      // Otherwise it turns line wrapping off, and a killed run leaves it so.
      linewrap: true,
    });
    bar.start(totalBytes ?? 0, 0, { label, done: megabytes(0), size: megabytes(totalBytes ?? 0) });
    return {
      update: (bytes) => {
        bar.update(bytes, { done: megabytes(bytes) });
      },
      finish: () => {
        bar.stop();
      },
    };
  },
};

export function pullOptions({ mirror, cache, updateLock }: PullFlags): PullOptions {
  // An environment variable that is set but empty counts as unset.
  const given = (value: string | undefined): string | undefined =>
    value === '' ? undefined : value;
  return { mirror: given(mirror), cacheDir: given(cache), updateLock, progress };
}
