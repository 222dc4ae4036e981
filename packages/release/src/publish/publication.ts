import { BenchmintError } from '@benchmint/errors';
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

/** How the release differs from what the Hub holds. It is only an explanation, so it may be missing. */
export async function describeChanges(
  { release, kinds }: Publication,
  onHub: ReleaseFolder,
): Promise<string[] | undefined> {
  try {
    return describeDiff(await diffReleases(onHub, release.folder, kinds), ROWS_SHOWN);
  } catch (error) {
    if (!(error instanceof BenchmintError)) throw error;
    return undefined;
  }
}
