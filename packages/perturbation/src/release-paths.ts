export type ReleasePaths = Record<'substrate' | 'panels' | 'baselines', string>;

export function releasePaths(substrateName: string, configFormat: string): ReleasePaths {
  return {
    substrate: `substrates/${substrateName}.${configFormat}`,
    panels: `panels/${substrateName}.jsonl`,
    baselines: `baselines/${substrateName}.json`,
  };
}
