export type ReleasePaths = Record<'substrate' | 'panels' | 'baselines', string>;

export function releasePaths(substrateName: string): ReleasePaths {
  return {
    substrate: `substrates/${substrateName}.csv`,
    panels: `panels/${substrateName}.jsonl`,
    baselines: `baselines/${substrateName}.json`,
  };
}
