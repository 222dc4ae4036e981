import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Store } from './store';

const MAX_BODY_BYTES = 256 * 1024 * 1024;

export interface HubOptions {
  root: string;
  /** With neither list, any token that starts with `hf_` may write. */
  writeTokens?: string[] | undefined;
  readTokens?: string[] | undefined;
  pageSize?: number;
  /** A larger file is uploaded in parts of this size. */
  partBytes?: number;
}

export type Access = 'none' | 'read' | 'write';

/** One request, with what every route needs to answer it. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
  /** The named groups of the route's pattern, decoded. */
  params: Partial<Record<string, string>>;
  access: Access;
  store: Store;
  options: HubOptions;
}

/** Returns the reply's JSON, or nothing if it has answered already. */
export type Route = (exchange: Exchange) => unknown;

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

export async function readBody({ request }: Exchange): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_BODY_BYTES)
      throw new Refusal(413, 'The request is too large');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export async function readJson<Body>(exchange: Exchange): Promise<Body> {
  return JSON.parse(await readBody(exchange)) as Body;
}

export function page<Item>({ url, response, options }: Exchange, items: Item[]): Item[] {
  const start = Number(url.searchParams.get('cursor'));
  const end = start + (Number(url.searchParams.get('limit')) || (options.pageSize ?? 100));
  const next = new URL(url);
  next.searchParams.set('cursor', String(end));
  if (end < items.length) response.setHeader('Link', `<${next.href}>; rel="next"`);
  response.setHeader('X-Total-Count', items.length);
  return items.slice(start, end);
}
