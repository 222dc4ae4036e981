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
  const { partial, progress, label } = attempt;
  const isTransient = (error: unknown): error is DownloadFailure =>
    error instanceof DownloadFailure && error.transient;
  // A large file on a poor line may be cut many times, so new bytes start the count of retries again.
  for (;;) {
    const before = await partial.size();
    const gained = async (): Promise<boolean> => (await partial.size()) > before;
    try {
      await retry(() => receive(attempt), {
        retries: patience.retries,
        minTimeout: patience.firstWaitMs,
        async shouldRetry({ error }) {
          if (!isTransient(error) || (await gained())) return false;
          progress.note(
            `${label}: ${error.message}; trying again${error.waitSeconds > 0 ? ` in ${error.waitSeconds} s` : ''}`,
          );
          await sleep(error.waitSeconds * 1000);
          return true;
        },
      });
      return;
    } catch (error) {
      if (!isTransient(error) || !(await gained())) throw error;
      progress.note(`${label}: ${error.message}; going on`);
    }
  }
}
