import { errorCode, InputError, unreadable } from '@benchmint/errors';
import { lstatSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { fileError, type Finding } from '../findings';
import { isToolFile, listFiles, TOOL_FOLDERS } from '../layout';
import { leavesFolder } from '../safe-path';
import { describeReadError, missing, outside } from './read-files';
import type { FoundFile, ReleaseFolder } from './release-folder';

export async function openLocalFolder(dir: string): Promise<ReleaseFolder> {
  await readdir(dir).catch((error: unknown) => {
    const advice = 'Give the folder of a release; for a single table, use "benchmint audit".';
    throw errorCode(error) === 'ENOTDIR'
      ? new InputError(`${dir} is not a folder. ${advice}`)
      : unreadable(dir, error);
  });
  const isToolFolder = (path: string): boolean =>
    TOOL_FOLDERS.includes(basename(path)) && dirname(resolve(path)) === resolve(dir);
  return {
    name: dir,
    isOnHub: false,
    list: async () => (await listFiles(dir, isToolFolder)).filter((path) => !isToolFile(path)),
    has: (path) => lstatSync(join(dir, path), { throwIfNoEntry: false }) !== undefined,
    locate: (path) => locate(dir, path),
    statedHash: () => undefined,
  };
}

async function locate(dir: string, path: string): Promise<FoundFile | Finding> {
  try {
    const fullPath = await realpath(join(dir, path));
    if (leavesFolder(relative(await realpath(dir), fullPath)))
      return outside(path, 'a symbolic link');
    const stats = await stat(fullPath);
    if (stats.isFile()) return { path, fullPath, bytes: stats.size };
    return fileError('file-missing', path, 'it is not a regular file');
  } catch (error) {
    return ['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')
      ? missing(path)
      : fileError('unreadable-file', path, describeReadError(error, path));
  }
}
