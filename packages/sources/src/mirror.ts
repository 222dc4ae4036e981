import { InputError, unreadable } from '@benchmint/errors';
import { fdir } from 'fdir';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { digestFile } from './digest';

export interface Mirror {
  dir: string;
  /** The path of a file with these bytes. The name only decides which files are tried first. */
  find(wanted: {
    sha256: string;
    bytes?: number | undefined;
    name: string;
  }): Promise<string | undefined>;
}

interface MirrorFile {
  path: string;
  bytes: number;
  sha256?: string | undefined;
}

export async function openMirror(dir: string): Promise<Mirror> {
  const stats = await stat(dir).catch((error: unknown) => {
    throw unreadable(`The mirror ${dir}`, error);
  });
  if (!stats.isDirectory()) {
    throw new InputError(`The mirror ${dir} is not a folder. Give the folder that holds the file.`);
  }
  let listing: MirrorFile[] | undefined;

  return {
    dir,
    async find({ sha256, bytes, name }) {
      listing ??= await listFiles(dir);
      const rank = (file: MirrorFile): number => (basename(file.path) === name ? 0 : 1);
      const candidates = listing
        .filter((file) => bytes === undefined || file.bytes === bytes)
        .sort((a, b) => rank(a) - rank(b) || a.bytes - b.bytes);
      for (const file of candidates) {
        // A shared folder may hold other people's unreadable files.
        file.sha256 ??= (await digestFile(file.path).catch(() => undefined))?.sha256;
        if (file.sha256 === sha256) return file.path;
      }
      return undefined;
    },
  };
}

async function listFiles(dir: string): Promise<MirrorFile[]> {
  const paths = await new fdir().withFullPaths().withSymlinks().crawl(dir).withPromise();
  const files: MirrorFile[] = [];
  for (const path of paths) {
    const stats = await stat(path).catch(() => undefined);
    if (stats?.isFile()) files.push({ path, bytes: stats.size });
  }
  return files;
}
