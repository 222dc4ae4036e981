import { InputError } from '@benchmint/errors';
import type { Dataset } from '@benchmint/hub/client';
import type { Network } from '@benchmint/sources';
import { describeDiff } from '../diff/describe-diff';
import { diffReleases } from '../diff/diff-releases';
import type { ReleaseFolder } from '../folder/release-folder';
import type { Kind } from '../kind';
import type { ApprovedRelease } from './approve-release';

const ROWS_SHOWN = 3;

/** One release on its way to one repository. */
export interface Publication {
  release: ApprovedRelease;
  dataset: Dataset;
  tag: string;
  kinds: readonly Kind[];
  network: Network;
}

/** For `catch`, where the Hub may hold anything: someone else's files, or a damaged release. */
export function unlessNotARelease(error: unknown): undefined {
  if (!(error instanceof InputError)) throw error;
}

/** How the release differs from what the Hub holds, if that is a release too. */
export async function describeChanges(
  { release, kinds }: Publication,
  onHub: ReleaseFolder,
): Promise<string[] | undefined> {
  const diff = await diffReleases(onHub, release.folder, kinds).catch(unlessNotARelease);
  return diff && describeDiff(diff, ROWS_SHOWN);
}
