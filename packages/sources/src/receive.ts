import { open } from 'node:fs/promises';
import { DownloadFailure, statusFailure } from './download-failure';
import type { HttpClient, Reply } from './http-client';
import { MAX_SOURCE_BYTES } from './limits';
import type { PartialDownload } from './partial-download';
import type { Progress } from './progress';

export interface Target {
  url: string;
  headers?: Record<string, string> | undefined;
  /** Words a refusal by the URL's own origin better than its status can. */
  explain?: ((reply: Reply) => DownloadFailure) | undefined;
}

export interface ReceiveParams extends Target {
  label: string;
  /** Whether a known hash will judge the result. */
  pinned: boolean;
  expectedBytes: number | undefined;
  partial: PartialDownload;
  client: HttpClient;
  progress: Progress;
  onResume: () => void;
}

/** One attempt to complete a download, from where it stopped if that is safe. */
export async function receive(params: ReceiveParams): Promise<void> {
  const { partial } = params;
  const validator = await partial.validator();
  // With neither a hash nor a validator, nothing would show that two halves are from one file.
  const offset = params.pinned || validator !== undefined ? await partial.size() : 0;
  const range = { range: `bytes=${offset}-`, ...(validator && { 'if-range': validator }) };
  const reply = await params.client.get(params.url, {
    ...params.headers,
    ...(offset > 0 && range),
  });
  try {
    if (reply.status === 200) {
      await partial.restart(validatorOf(reply));
      await append(params, reply, 0, sizeIn(reply.header('content-length')));
    } else if (offset > 0 && [206, 400, 416, 501].includes(reply.status)) {
      const [, start, total] =
        /^bytes (\d+)-\d+\/(.+)/.exec(reply.header('content-range') ?? '') ?? [];
      const changed = validator !== undefined && (validatorOf(reply) ?? validator) !== validator;
      if (Number(start) !== offset || changed) {
        await partial.restart();
        throw new DownloadFailure('the server could not resume the transfer', true);
      }
      params.onResume();
      await append(params, reply, offset, sizeIn(total));
    } else {
      const explained = reply.isFromElsewhere ? undefined : params.explain?.(reply);
      throw explained ?? statusFailure(reply.status, reply.header('retry-after'));
    }
  } finally {
    reply.discard();
  }
}

async function append(
  params: ReceiveParams,
  reply: Reply,
  offset: number,
  announced: number | undefined,
): Promise<void> {
  const total = announced ?? params.expectedBytes;
  requireWithinLimit(announced ?? 0, params.expectedBytes);
  const file = await open(params.partial.path, 'a');
  const transfer = params.progress.transfer(params.label, total);
  let received = offset;
  try {
    for await (const chunk of reply.body) {
      requireWithinLimit((received += chunk.length), params.expectedBytes);
      await file.appendFile(chunk);
      transfer.update(received);
    }
  } finally {
    transfer.finish();
    await file.close();
  }
  // A chunked body marks its own end, so a short one is another file, not a cut-off transfer.
  const endIsCertain = announced === undefined && reply.header('transfer-encoding') === 'chunked';
  if (!params.pinned && received === 0)
    throw new DownloadFailure('the server sent an empty file', true);
  if (!params.pinned && total === undefined && !endIsCertain) {
    params.progress.note(
      `${params.label}: the server stated no length, so a cut would go unnoticed. Check the file, or give its sha256.`,
    );
  }
  if (total !== undefined && received < total && !endIsCertain) {
    throw new DownloadFailure(`the transfer ended after ${received} of ${total} bytes`, true);
  }
}

// A changed file is fetched whole so that its hash can be named, but not without end.
function requireWithinLimit(bytes: number, expectedBytes: number | undefined): void {
  const limit = Math.min(MAX_SOURCE_BYTES, 2 * (expectedBytes ?? Infinity) + 1024 ** 3);
  if (bytes > limit) throw new DownloadFailure(`it is over the limit of ${limit} bytes`, false);
}

function sizeIn(header: string | undefined): number | undefined {
  return header !== undefined && /^\d+$/.test(header) ? Number(header) : undefined;
}

// If-Range takes no weak ETag.
function validatorOf(reply: Reply): string | undefined {
  const etag = reply.header('etag');
  return etag !== undefined && !etag.startsWith('W/') ? etag : reply.header('last-modified');
}
