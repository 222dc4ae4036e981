import { InputError, RunError } from '@benchmint/errors';
import { commitFiles } from '@benchmint/hub/client';
import isLower from 'semver/functions/lt.js';
import { type HubFolder, openHubFolder } from '../folder/hub-folder';
import { NewerFormatError, requireManifest } from '../folder/require-files';
import { MANIFEST_PATH } from '../layout';
import { type CommitPlan, findDiffering, planCommit } from './plan-commit';
import { describeChanges, type Publication } from './publication';

export async function planOnHead(
  { release, network }: Publication,
  head: HubFolder,
): Promise<CommitPlan> {
  const previous = await requireManifest(head).catch((error: unknown) => {
    // The repository may be new, or hold someone else's files.
    if (!(error instanceof InputError) || error instanceof NewerFormatError) throw error;
  });
  if (previous && isLower(release.manifest.version, previous.version)) {
    network.progress.note(
      `main holds ${previous.version}, and goes back to ${release.manifest.version} with this release.`,
    );
  }
  return planCommit(release.files, head.tree, previous?.files.map(({ path }) => path) ?? []);
}

/**
 * Returns a commit that holds the whole release. Each try reads the head again, because a commit
 * that seemed to fail may have landed, and another may have come in between.
 */
export function landCommit(
  job: Publication,
  firstHead: HubFolder | undefined,
  isPrivate: boolean,
): Promise<{ commit: string; plan: CommitPlan }> {
  const { dataset, release, network } = job;
  const manifestAt = (head: HubFolder | undefined): string | undefined =>
    JSON.stringify(head?.tree.get(MANIFEST_PATH));
  let plan: CommitPlan = { uploads: [], deletions: [] };

  return dataset.persist(async () => {
    const head = await openHubFolder(dataset, 'main', network);
    if (isPrivate && !head.isPrivate)
      throw new RunError(
        `Someone else has just created ${dataset.repo} as public, so nothing was sent.`,
      );
    if (findDiffering(release.files, head.tree).length === 0) return { commit: head.commit, plan };
    if (manifestAt(head) !== manifestAt(firstHead)) {
      throw new RunError(
        `Someone else has just changed the release in ${dataset.repo}, so nothing was tagged. Look at it with "benchmint diff", and run again to publish on top.`,
      );
    }
    plan = await planOnHead(job, head);
    return { commit: await commitOn(job, head, plan), plan };
  });
}

async function commitOn(job: Publication, head: HubFolder, plan: CommitPlan): Promise<string> {
  const { name, version } = job.release.manifest;
  const changes = await describeChanges(job, head);
  // Indented, so that Markdown shows names from the data as plain text.
  const description =
    changes?.map((line) => `    ${line}`).join('\n') ??
    'There is no earlier release that could be compared.';
  job.network.progress.note(
    `Committing on ${head.commit}: ${plan.uploads.length} to upload, ${plan.deletions.length} to delete.`,
  );
  const transfer = job.network.progress.transfer(
    'uploading',
    plan.uploads.reduce((total, { bytes }) => total + bytes, 0),
  );
  try {
    return await commitFiles(job.dataset, {
      ...plan,
      parent: head.commit,
      title: `Release ${name} ${version}`,
      description: `Built and validated with benchmint.\n\n${description}`,
      onProgress: (bytes) => {
        transfer.update(bytes);
      },
    });
  } finally {
    transfer.finish();
  }
}
