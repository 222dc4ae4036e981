import { errorCode, explainSystemError, messageOf } from '@benchmint/errors';
import { parseStrictJson } from '@benchmint/tables';
import { readFile, realpath, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { fileError, type Finding, type Reporter } from '../findings';
import { leavesFolder } from '../safe-path';

const MAX_DOCUMENT_MEGABYTES = 64;

export interface FoundFile {
  /** As the manifest writes it. */
  path: string;
  fullPath: string;
  bytes: number;
}

/** The one way to reach a file that a manifest names, so that none outside the folder is read. */
export async function findFile(
  dir: string,
  path: string,
  report: Reporter,
): Promise<FoundFile | undefined> {
  const found = await locate(dir, path);
  if ('fullPath' in found) return found;
  report.add(found);
  return undefined;
}

async function locate(dir: string, path: string): Promise<FoundFile | Finding> {
  const outside = (cause: string): Finding =>
    fileError('path-leaves-release', path, `${cause} leads out of the release, so it was not read`);
  if (leavesFolder(path)) return outside('the path');
  try {
    const fullPath = await realpath(join(dir, path));
    if (leavesFolder(relative(await realpath(dir), fullPath))) return outside('a symbolic link');
    const stats = await stat(fullPath);
    if (stats.isFile()) return { path, fullPath, bytes: stats.size };
    return fileError('file-missing', path, 'it is not a regular file');
  } catch (error) {
    return ['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')
      ? fileError('file-missing', path, 'the manifest names it, but it is not there')
      : fileError('unreadable-file', path, describeReadError(error, path));
  }
}

export function describeReadError(error: unknown, path: string): string {
  return explainSystemError(error, path) ?? messageOf(error);
}

/** A small file's text, or undefined after reporting why not. */
export async function readText(file: FoundFile, report: Reporter): Promise<string | undefined> {
  try {
    if (file.bytes <= MAX_DOCUMENT_MEGABYTES * 1024 * 1024)
      return await readFile(file.fullPath, 'utf8');
    report.add(
      fileError('unreadable-file', file.path, `over the limit of ${MAX_DOCUMENT_MEGABYTES} MB`),
    );
  } catch (error) {
    report.add(fileError('unreadable-file', file.path, describeReadError(error, file.path)));
  }
  return undefined;
}

/** A JSON file's value, or undefined after reporting why not. */
export async function readDocument(file: FoundFile, report: Reporter): Promise<unknown> {
  const text = await readText(file, report);
  if (text === undefined) return undefined;
  const { value, problem } = parseStrictJson(text);
  if (problem !== undefined) report.add(fileError('non-strict-json', file.path, problem));
  return value;
}
