import type { BuildResult } from '@benchmint/release';

export function describeRelease({ name, version, sources }: BuildResult['manifest']): string {
  return `${name} ${version}${sources.some(({ simulated }) => simulated) ? ' (simulated data)' : ''}`;
}
