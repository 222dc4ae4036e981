import { setTimeout as sleep } from 'node:timers/promises';
import retry from 'p-retry';
import { moveIntoCache, type StoredFile } from './cache';
import { digestFile } from './digest';
import { DownloadFailure } from './download-failure';
import { createHttpClient } from './http-client';
import type { Patience } from './limits';
import type { Network } from './network-options';
import { claimPartialDownload } from './partial-download';
import { receive, type ReceiveParams, type Target } from './receive';

/** Fetches a URL into the cache. Whether it has the wanted hash is for the caller to judge. */
export async function download(
  params: Target &
    Network & { label: string; sha256: string | undefined; bytes: number | undefined },
): Promise<StoredFile> {
  const { url, headers, explain, label, sha256, cacheDir, patience, progress } = params;
  const client = createHttpClient(params.env, patience.stallMs);
  const partial = await claimPartialDownload(cacheDir, url);
  const history = { resumed: false };
  const attempt: ReceiveParams = {
    ...{ url, label, partial, client, progress, headers, explain },
    pinned: sha256 !== undefined,
    expectedBytes: params.bytes,
    onResume: () => (history.resumed = true),
  };
  try {
    await receiveWithRetries(attempt, patience);
    let digest = await digestFile(partial.path);
    if (history.resumed && sha256 !== undefined && digest.sha256 !== sha256) {
      progress.note(`${label}: the resumed download has the wrong hash, so it starts again`);
      await partial.restart();
      await receiveWithRetries(attempt, patience);
      digest = await digestFile(partial.path);
    }
    return await moveIntoCache(cacheDir, { ...digest, path: partial.path });
  } finally {
    await partial.release();
    await client.close();
  }
}

async function receiveWithRetries(attempt: ReceiveParams, patience: Patience): Promise<void> {
  let furthest = await attempt.partial.size();
  await retry(() => receive(attempt), {
    retries: patience.retries,
    minTimeout: patience.firstWaitMs,
    // A large file on a poor line may be cut many times, and still be getting there.
    async shouldConsumeRetry() {
      const before = furthest;
      furthest = Math.max(furthest, await attempt.partial.size());
      return furthest === before;
    },
    async shouldRetry({ error }) {
      if (!(error instanceof DownloadFailure && error.transient)) return false;
      const when = error.waitSeconds > 0 ? ` in ${error.waitSeconds} s` : '';
      attempt.progress.note(`${attempt.label}: ${error.message}; trying again${when}`);
      await sleep(error.waitSeconds * 1000);
      return true;
    },
  });
}
