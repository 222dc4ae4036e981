import raise from 'semver/functions/inc.js';
import satisfies from 'semver/functions/satisfies.js';
import { DESCRIBING_ROLES } from '../layout';
import type { Changes, ReleaseDiff, TableDiff } from './diff-releases';

export interface VersionAdvice {
  bump: 'major' | 'minor' | 'patch' | 'none';
  /** The lowest version that the newer release should have. */
  suggestedVersion: string;
}

const BUMP_REASONS: Record<VersionAdvice['bump'], string> = {
  major: 'rows or data files were changed or removed, so earlier scores or code may not hold',
  minor: 'data was only added',
  patch: 'no row was added, changed or removed',
  none: 'the releases have the same bytes',
};

const NOT_DATA = [...DESCRIBING_ROLES, 'manifest'];

export function judgeVersion(changes: Changes, version: string): VersionAdvice {
  const bump = judge(changes);
  return { bump, suggestedVersion: bump === 'none' ? version : (raise(version, bump) ?? version) };
}

/** The advice in words, and whether the newer release has yet to follow it. */
export function describeAdvice({ bump, suggestedVersion, to }: ReleaseDiff): {
  isDue: boolean;
  advice: string;
  reason: string;
} {
  const reason = BUMP_REASONS[bump];
  if (bump === 'none') return { isDue: false, advice: 'The version need not rise', reason };
  return satisfies(to.version, `>=${suggestedVersion}`, { includePrerelease: true })
    ? { isDue: false, advice: `The version has risen enough for a ${bump} change`, reason }
    : { isDue: true, advice: `The ${bump} version should rise, to ${suggestedVersion}`, reason };
}

function judge({ files, tables }: Changes): VersionAdvice['bump'] {
  const hasData = (change: string): boolean =>
    files.some((file) => file.change === change && !NOT_DATA.includes(file.role));
  const breaks = ({ removed, changed, columns }: TableDiff): boolean =>
    removed.length + changed.length + columns.removed.length > 0;
  const grows = ({ added, columns }: TableDiff): boolean => added.length + columns.added.length > 0;
  if (hasData('removed') || tables.some(breaks)) return 'major';
  // A data file that is not a table, such as baselines, can change while every row stays.
  const isDocument = ({ path, role }: Changes['files'][number]): boolean =>
    !NOT_DATA.includes(role) && !tables.some(({ file }) => file === path);
  if (hasData('added') || tables.some(grows)) return 'minor';
  if (files.some(isDocument)) return 'major';
  return files.length > 0 ? 'patch' : 'none';
}
