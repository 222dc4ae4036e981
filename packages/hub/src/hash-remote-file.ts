import { createHash } from 'node:crypto';
import { resolveUrl } from './address';
import type { Dataset } from './dataset';

/** The sha256 of what the Hub really serves. Nothing is kept. */
export function hashRemoteFile(
  dataset: Dataset,
  params: { commit: string; path: string; onProgress: (bytes: number) => void },
): Promise<string> {
  const { settings, repo } = dataset;
  const url = resolveUrl(settings.endpoint, {
    type: 'dataset',
    repo,
    revision: params.commit,
    path: params.path,
  });
  return dataset.persist(async () => {
    const { body } = await dataset.request(url, { headers: { 'accept-encoding': 'identity' } });
    const hash = createHash('sha256');
    let bytes = 0;
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      hash.update(chunk);
      params.onProgress((bytes += chunk.length));
    }
    return hash.digest('hex');
  });
}
