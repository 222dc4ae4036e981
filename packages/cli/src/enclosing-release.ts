import { readFile, realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';

/** The release that a file written at this path would become part of, if any. */
export async function findEnclosingRelease(path: string): Promise<string | undefined> {
  const real = await followLinks(path);
  for (let folder = dirname(real); folder !== dirname(folder); folder = dirname(folder))
    if (await isRelease(folder)) return folder;
  return undefined;
}

/** Where a path leads, even if its last parts do not exist yet. */
export function followLinks(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? resolve(path) : join(await followLinks(dirname(path)), basename(path)),
  );
}

// A workspace has a manifest of the same name, which lists pipelines and not files.
function isRelease(folder: string): Promise<boolean> {
  return readFile(join(folder, 'artifact_manifest.json'), 'utf8')
    .then((text) => Array.isArray((JSON.parse(text) as { files?: unknown }).files))
    .catch(() => false);
}
