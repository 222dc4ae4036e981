import { InputError } from '@benchmint/errors';
import { type Dispatcher, EnvHttpProxyAgent, Pool, request } from 'undici';
import { DownloadFailure, networkFailure } from './download-failure';
import { MAX_REDIRECTS } from './limits';
import { isSecure } from './location';

export type Environment = Record<string, string | undefined>;

export interface Reply {
  status: number;
  header(name: string): string | undefined;
  body: AsyncIterable<Buffer>;
  discard(): void;
}

export interface HttpClient {
  get(url: string, headers: Record<string, string>): Promise<Reply>;
  close(): Promise<void>;
}

const REDIRECTS = [301, 302, 303, 307, 308];

/** A client that honours the proxy variables, and leaves bodies exactly as the server sent them. */
export function createHttpClient(env: Environment, stallMs: number): HttpClient {
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: proxyAddress(env, 'http_proxy'),
    httpsProxy: proxyAddress(env, 'https_proxy'),
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
    proxyTunnel: false,
    // A proxy can stall too, before it has opened a tunnel.
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: stallMs }),
  });

  return {
    async get(start, headers) {
      let url = new URL(start);
      for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
        const response = await request(url, {
          dispatcher,
          headers: { 'user-agent': 'benchmint', 'accept-encoding': 'identity', ...headers },
          headersTimeout: stallMs,
          bodyTimeout: stallMs,
        }).catch((error: unknown) => {
          throw networkFailure(error);
        });
        const reply = toReply(response);
        const next = REDIRECTS.includes(reply.status) ? reply.header('location') : undefined;
        if (next === undefined) return reply;
        reply.discard();
        if (!URL.canParse(next, url.href) || !isSecure((url = new URL(next, url)))) {
          throw new DownloadFailure('it redirects to an address that is not https', false);
        }
      }
      throw new DownloadFailure(`it redirects more than ${MAX_REDIRECTS} times`, false);
    },
    close: () => dispatcher.destroy(),
  };
}

function toReply({ statusCode, headers, body }: Dispatcher.ResponseData): Reply {
  // A body can fail before anyone reads it, and reading it then reports the failure.
  body.on('error', () => undefined);
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield* body;
    } catch (error) {
      throw networkFailure(error);
    }
  }
  return {
    status: statusCode,
    header: (name) => [headers[name]].flat()[0],
    body: chunks(),
    discard: () => body.destroy(),
  };
}

function proxyAddress(env: Environment, lowerCaseName: string): string {
  const names = [lowerCaseName, 'all_proxy'].flatMap((name) => [name, name.toUpperCase()]);
  const name = names.find((candidate) => env[candidate]);
  const value = name && env[name];
  if (!value) return '';
  // curl and pip take a bare host:port, so that is what many clusters set.
  const address = value.includes('://') ? value : `http://${value}`;
  if (URL.canParse(address)) return address;
  throw new InputError(`${name} is not an address. Set it like http://proxy.example:3128.`);
}
