export const MAX_SOURCE_BYTES = 1024 ** 4;
export const MAX_REDIRECTS = 10;

export interface Patience {
  /** Failures that brought no new bytes. */
  retries: number;
  /** It doubles with each retry. */
  firstWaitMs: number;
  /** Silence after which a connection counts as stalled. */
  stallMs: number;
}

export const DEFAULT_PATIENCE: Patience = { retries: 4, firstWaitMs: 500, stallMs: 30_000 };
