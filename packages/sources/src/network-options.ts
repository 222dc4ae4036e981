import type { Environment } from '@benchmint/hub';
import { defaultCacheDir } from './cache';
import { DEFAULT_PATIENCE, type Patience } from './limits';
import { type Progress, SILENT } from './progress';

export interface Network {
  cacheDir: string;
  env: Environment;
  patience: Patience;
  progress: Progress;
}

export type NetworkOptions = { [Key in keyof Network]?: Network[Key] | undefined };

export function withDefaults(options: NetworkOptions): Network {
  return {
    cacheDir: options.cacheDir ?? defaultCacheDir(),
    env: options.env ?? process.env,
    patience: options.patience ?? DEFAULT_PATIENCE,
    progress: options.progress ?? SILENT,
  };
}
