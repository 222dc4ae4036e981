import { commit } from '@huggingface/hub';
import { pathToFileURL } from 'node:url';
import type { Dataset } from './dataset';

/**
 * One commit on main, if its head is still `parent`. Uploads are retried, but the commit itself is
 * not: it can land although it seems to fail, so the caller must read the head first.
 */
export async function commitFiles(
  dataset: Dataset,
  params: {
    parent: string;
    title: string;
    description: string;
    uploads: { path: string; fullPath: string }[];
    deletions: string[];
    onProgress: (bytesSent: number) => void;
  },
): Promise<string> {
  const { title, description } = params;
  let sent = 0;

  async function upload(url: string, init: RequestInit | undefined): Promise<Response> {
    let own = 0;
    try {
      return await dataset.request(url, init, (bytes) => {
        own += bytes;
        params.onProgress((sent += bytes));
      });
    } catch (error) {
      sent -= own;
      throw error;
    }
  }

  const result = await commit({
    ...dataset.client,
    ...{ title, description, parentCommit: params.parent },
    useXet: false,
    operations: [
      ...params.uploads.map(
        ({ path, fullPath }) =>
          ({ operation: 'addOrUpdate', path, content: pathToFileURL(fullPath) }) as const,
      ),
      ...params.deletions.map((path) => ({ operation: 'delete', path }) as const),
    ],
    fetch: (address, init) => {
      const url = address as string;
      return url.endsWith('/commit/main')
        ? dataset.request(url, init)
        : dataset.persist(() => upload(url, init));
    },
  });
  if (!result) throw new TypeError('The Hub client made no commit.');
  return result.commit.oid;
}
