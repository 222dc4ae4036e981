import { RunError } from '@benchmint/errors';
import { hashRemoteFile } from '@benchmint/hub/client';
import type { Publication } from './publication';

/** Downloads every file of the commit, past any cache, and holds it to the hash that was validated. */
export async function readBack(
  { dataset, release, network }: Publication,
  commit: string,
): Promise<void> {
  network.progress.note(`Reading back ${commit}.`);
  const transfer = network.progress.transfer(
    'reading back',
    release.files.reduce((total, { bytes }) => total + bytes, 0),
  );
  let done = 0;
  const onProgress = (bytes: number): void => {
    transfer.update(done + bytes);
  };
  try {
    for (const { path, bytes, sha256 } of release.files) {
      const found = await hashRemoteFile(dataset, { commit, path, onProgress });
      if (found !== sha256) {
        throw new RunError(
          `${dataset.repo} serves ${path} with sha256 ${found}, not ${sha256}, so commit ${commit} was not tagged. Check that the folder did not change during the upload, and run again.`,
        );
      }
      done += bytes;
    }
  } finally {
    transfer.finish();
  }
}
