import { datasetInfo, listFiles } from '@huggingface/hub';
import type { Dataset } from './dataset';

export interface RemoteFile {
  bytes: number;
  /** Known for a file in large-file storage. */
  sha256: string | undefined;
  /** For any other file, git's id of its content. */
  blobId: string | undefined;
}

/** The commit that a branch, tag or commit id names now. */
export async function resolveRevision(
  dataset: Dataset,
  revision: string,
): Promise<{ commit: string; isPrivate: boolean }> {
  const info = await dataset.persist(() =>
    datasetInfo({ ...dataset.client, name: dataset.repo, revision, additionalFields: ['sha'] }),
  );
  return { commit: info.sha, isPrivate: info.private };
}

export function listTree(dataset: Dataset, commit: string): Promise<Map<string, RemoteFile>> {
  // A refused page is asked for again by itself, so that a long listing never starts over.
  const client: Dataset['client'] = {
    ...dataset.client,
    fetch: (url, init) => dataset.persist(() => dataset.client.fetch(url, init)),
  };
  return dataset.persist(async () => {
    const files = new Map<string, RemoteFile>();
    for await (const { type, path, size, oid, lfs } of listFiles({
      ...client,
      revision: commit,
      recursive: true,
    })) {
      if (type === 'file')
        files.set(path, {
          bytes: lfs?.size ?? size,
          sha256: lfs?.oid,
          blobId: lfs ? undefined : oid,
        });
    }
    return files;
  });
}
