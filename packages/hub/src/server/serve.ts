import { errorCode, messageOf, RunError } from '@benchmint/errors';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { LOOPBACK } from '../secure-url';
import { accessOf } from './access';
import { commit, preupload, validateYaml } from './commit-routes';
import { type HubOptions, Refusal, type Route } from './exchange';
import { listTree, pathsInfo, resolveFile } from './file-routes';
import {
  changeSettings,
  createRepo,
  createTag,
  deleteTag,
  listCommits,
  listRefs,
  repoInfo,
  whoAmI,
} from './repo-routes';
import { batch, completeUpload, getObject, putObject } from './storage-routes';
import { openStore, type Store } from './store';

const API = '/api/(?<type>dataset|model)s/(?<repo>[^/]+/[^/]+)';
const WEB = '(?:/(?<type>dataset)s)?/(?<repo>[^/]+/[^/]+)';
const REVISION = '(?<revision>[^/]+)';

const ROUTES = Object.entries<Route>({
  'GET /api/whoami-v2': whoAmI,
  'POST /api/repos/create': createRepo,
  'POST /api/validate-yaml': validateYaml,
  [`GET ${API}(?:/revision/${REVISION})?`]: repoInfo,
  [`PUT ${API}/settings`]: changeSettings,
  [`GET ${API}/refs`]: listRefs,
  [`GET ${API}/commits/${REVISION}`]: listCommits,
  [`GET ${API}/tree/${REVISION}(?:/(?<path>.*))?`]: listTree,
  [`POST ${API}/paths-info/${REVISION}`]: pathsInfo,
  [`POST ${API}/preupload/${REVISION}`]: preupload,
  [`POST ${API}/commit/${REVISION}`]: commit,
  [`POST ${API}/tag/${REVISION}`]: createTag,
  [`DELETE ${API}/tag/${REVISION}`]: deleteTag,
  'PUT /storage/(?:whole|part/(?<part>\\d+))/(?<oid>\\w+)': putObject,
  'POST /storage/complete/(?<oid>\\w+)': completeUpload,
  'GET /storage/read/(?<oid>\\w+)': getObject,
  [`POST ${WEB}\\.git/info/lfs/objects/batch`]: batch,
  [`GET ${WEB}/(?<view>resolve|raw)/${REVISION}/(?<path>.+)`]: resolveFile,
}).map(([pattern, route]) => ({ pattern: new RegExp(`^${pattern}$`), route }));

export function createHubHandler(options: HubOptions): RequestListener {
  const store = openStore(options.root);
  return (request, response) => {
    response.setHeader('X-Request-Id', randomUUID());
    answer(request, response, store, options)
      .catch((error: unknown) => refuse(response, error))
      .then((body) => {
        if (!response.headersSent)
          response.setHeader('Content-Type', 'application/json').end(JSON.stringify(body));
      })
      .catch(() => response.destroy());
  };
}

async function answer(
  request: IncomingMessage,
  response: ServerResponse,
  store: Store,
  options: HubOptions,
): Promise<unknown> {
  const url = new URL(`http://${request.headers.host ?? ''}${request.url ?? ''}`);
  // A web page could otherwise reach this server through a name that it points at loopback.
  if (!LOOPBACK.test(url.hostname))
    throw new Refusal(403, 'This Hub answers only to loopback names');
  const line = `${request.method === 'HEAD' ? 'GET' : (request.method ?? '')} ${url.pathname}`;
  for (const { pattern, route } of ROUTES) {
    const match = pattern.exec(line);
    if (!match) continue;
    const groups = Object.entries<string | undefined>(match.groups ?? {});
    const params = Object.fromEntries(
      groups.map(([name, value]) => [name, value && decodeURIComponent(value)]),
    );
    const access = accessOf(request.headers.authorization, options);
    return await route({ request, response, url, params, access, store, options });
  }
  throw new Refusal(404, 'The rehearsal Hub has no such route');
}

// Routes trust a body's shape, so anything that they throw without a system code is a bad request.
function refuse(response: ServerResponse, error: unknown): unknown {
  const isSystemFault = /^E[A-Z]+$/.test(errorCode(error) ?? '');
  const { status, message, code } =
    error instanceof Refusal ? error : new Refusal(isSystemFault ? 500 : 400, messageOf(error));
  response.statusCode = status;
  response.setHeader('X-Error-Message', message.replace(/[^ -~]/g, '?'));
  if (code) response.setHeader('X-Error-Code', code);
  return { error: message };
}

/** Starts the Hub on loopback, and returns its address. Port 0 takes a free one. */
export async function serveHub(options: HubOptions & { port: number }): Promise<string> {
  // A large upload may take longer than the default five minutes.
  const server = createServer({ requestTimeout: 0 }, createHubHandler(options));
  await once(server.listen(options.port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new RunError(
      `Cannot listen on port ${options.port} (${errorCode(error) ?? messageOf(error)}). Choose another with --port.`,
    );
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
