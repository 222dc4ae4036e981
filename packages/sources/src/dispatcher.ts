import { InputError } from '@benchmint/errors';
import type { Environment } from '@benchmint/hub';
import { type Dispatcher, EnvHttpProxyAgent, Pool } from 'undici';

/** Connections that honour the proxy variables, and give up after `stallMs` of silence. */
export function createDispatcher(env: Environment, stallMs: number): Dispatcher {
  return new EnvHttpProxyAgent({
    httpProxy: proxyAddress(env, 'http_proxy'),
    httpsProxy: proxyAddress(env, 'https_proxy'),
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
    proxyTunnel: false,
    headersTimeout: stallMs,
    bodyTimeout: stallMs,
    // A proxy can stall too, before it has opened a tunnel.
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: stallMs }),
  });
}

function proxyAddress(env: Environment, lowerCaseName: string): string {
  const names = [lowerCaseName, 'all_proxy'].flatMap((name) => [name, name.toUpperCase()]);
  const name = names.find((candidate) => env[candidate]);
  const value = name && env[name];
  if (!value) return '';
  // curl and pip take a bare host:port, so that is what many clusters set.
  const address = (value.includes('://') ? value : `http://${value}`).replace(
    /^socks5h:/,
    'socks5:',
  );
  if (
    URL.canParse(address) &&
    /^(https?|socks5):/.test(address) &&
    !/%(?![0-9a-f]{2})/i.test(address)
  )
    return address;
  throw new InputError(
    `${name} is not an http, https or socks5 address. Set it like http://proxy.example:3128, with % in a password written as %25.`,
  );
}
