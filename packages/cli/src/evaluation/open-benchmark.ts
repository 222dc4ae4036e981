import { didYouMean, InputError, quote, unreadable } from '@benchmint/errors';
import type { Benchmark, Identity, NamedFile, Protocol } from '@benchmint/evaluation';
import { MANIFEST_PATH, openRelease } from '@benchmint/release';
import { type Manifest, manifestSchema } from '@benchmint/schemas';
import { digestFile, type Network, readJsonFile } from '@benchmint/sources';
import { stat } from 'node:fs/promises';
import { basename, dirname, parse, resolve } from 'node:path';

export interface BenchmarkFlags {
  config?: string;
  panels?: string;
  tasks?: string;
}

type AnyProtocol = Protocol<Record<string, unknown>>;
type Release = NonNullable<Benchmark['release']> & { about: Identity['release'] };

const PROTOCOLS: Record<string, (() => Promise<{ protocol: unknown }>) | undefined> = {
  perturbation: () => import('@benchmint/perturbation/evaluation'),
  signatures: () => import('@benchmint/signatures/evaluation'),
  literature: () => import('@benchmint/literature/evaluation'),
};

async function protocolOf(kind: string): Promise<AnyProtocol> {
  const load = PROTOCOLS[kind];
  if (!load) throw new InputError(`This benchmint cannot run the kind ${quote(kind)}. Upgrade it.`);
  return (await load()).protocol as AnyProtocol;
}

/** The panels or tasks that a command names, as a release or a bare file, and their kind's protocol. */
export async function openBenchmark(
  address: string | undefined,
  { config, panels, tasks }: BenchmarkFlags,
  network: Network,
): Promise<{ benchmark: Benchmark; protocol: AnyProtocol }> {
  const [given, ...others] = [address, panels, tasks].filter((path) => path !== undefined);
  if (given === undefined || others.length > 0)
    throw new InputError(
      'Name one benchmark: a release before the flags, or --panels FILE, or --tasks FILE.',
    );
  if (address === undefined) {
    if (config !== undefined)
      throw new InputError('--config chooses within a release. Leave it out, or name a release.');
    const protocol = await protocolOf(panels === undefined ? 'literature' : 'perturbation');
    return { protocol, benchmark: await openBareFile(given, network) };
  }

  const release = await openManifest(address, network);
  const protocol = await protocolOf(release.manifest.kind);
  const playable = release.manifest.files.filter(({ role }) => role === protocol.role);
  const names = playable.map((file) => file.config ?? parse(file.path).name);
  const chosen = playable[config === undefined ? 0 : names.indexOf(config)];
  if (!chosen) {
    throw new InputError(
      config === undefined
        ? `${address} has no panels or tasks.`
        : `${address} has no config ${quote(config)} to play. ${didYouMean(config, names)}`,
    );
  }
  const identity = { release: release.about, file: chosen.path, sha256: chosen.sha256 };
  return { protocol, benchmark: { identity, release, file: await release.locate(chosen.path) } };
}

async function openBareFile(path: string, network: Network): Promise<Benchmark> {
  const stats = await stat(path).catch((error: unknown) => {
    throw unreadable(path, error);
  });
  if (!stats.isFile())
    throw new InputError(
      `${path} is not a file. A release goes before the flags, with none of its own.`,
    );
  const { sha256 } = await digestFile(path);
  const file = { path, name: path };
  // A file that lies unchanged in its release is graded as that release.
  const release = await openManifest(dirname(dirname(resolve(path))), network).catch(
    () => undefined,
  );
  const listed = release?.manifest.files.find(
    (entry) => entry.sha256 === sha256 && basename(entry.path) === basename(path),
  );
  return release && listed
    ? { file, release, identity: { release: release.about, file: listed.path, sha256 } }
    : { file, identity: { release: null, file: basename(path), sha256 } };
}

async function openManifest(address: string, network: Network): Promise<Release> {
  const stats = await stat(address).catch(() => undefined);
  if (stats?.isFile())
    throw new InputError(`${address} is a file, not a release. Give it as --panels or --tasks.`);
  const folder = await openRelease(address, network);
  const broken = (path: string, cause: string): InputError =>
    new InputError(`${folder.name}, ${path}: ${cause}. Run "benchmint validate" on it.`);
  async function find(path: string): Promise<NamedFile & { sha256: string }> {
    const found = await folder.locate(path);
    if (!('fullPath' in found)) throw broken(path, found.message);
    const { sha256 } = await digestFile(found.fullPath);
    return { path: found.fullPath, name: `${folder.name}/${path}`, sha256 };
  }

  const found = folder.has(MANIFEST_PATH) ? await find(MANIFEST_PATH) : undefined;
  const manifest = found && (await readJsonFile<Manifest>(found.path, manifestSchema));
  if (!found || !manifest)
    throw new InputError(
      `${folder.name} has no ${MANIFEST_PATH}, so it is not a release. For a bare file, use --panels or --tasks.`,
    );
  const { name, version, files, sources } = manifest;
  return {
    manifest,
    about: {
      name,
      version,
      sha256: found.sha256,
      simulated: sources.some(({ simulated }) => simulated),
    },
    async locate(path) {
      const listed = files.find((file) => file.path === path);
      if (!listed) throw broken(path, 'the manifest does not list it');
      const { sha256, ...file } = await find(path);
      if (sha256 !== listed.sha256)
        throw broken(path, 'it is not the file that the manifest lists');
      return file;
    },
  };
}
