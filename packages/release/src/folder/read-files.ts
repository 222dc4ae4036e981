import { explainSystemError, messageOf } from '@benchmint/errors';
import { parseStrictJson } from '@benchmint/tables';
import { readFile } from 'node:fs/promises';
import { fileError, type Finding, type Reporter } from '../findings';
import { leavesFolder } from '../safe-path';
import type { FoundFile, ReleaseFolder } from './release-folder';

const MAX_DOCUMENT_MEGABYTES = 64;

export function missing(path: string): Finding {
  return fileError('file-missing', path, 'the manifest names it, but it is not there');
}

export function outside(path: string, cause: string): Finding {
  return fileError(
    'path-leaves-release',
    path,
    `${cause} leads out of the release, so it was not read`,
  );
}

/** The one way to reach a file that a manifest names, so that none outside the folder is read. */
export async function locateSafely(
  folder: ReleaseFolder,
  path: string,
): Promise<FoundFile | Finding> {
  return leavesFolder(path) ? outside(path, 'the path') : folder.locate(path);
}

/** The file, or undefined after reporting why not. */
export async function findFile(
  folder: ReleaseFolder,
  path: string,
  report: Reporter,
): Promise<FoundFile | undefined> {
  const found = await locateSafely(folder, path);
  if ('fullPath' in found) return found;
  report.add(found);
  return undefined;
}

export function describeReadError(error: unknown, path: string): string {
  return explainSystemError(error, path) ?? messageOf(error);
}

/** A small file's text, or undefined after reporting why not. */
export async function readText(
  file: FoundFile,
  report: Pick<Reporter, 'add'>,
): Promise<string | undefined> {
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
export async function readDocument(
  file: FoundFile,
  report: Pick<Reporter, 'add'>,
): Promise<unknown> {
  const text = await readText(file, report);
  if (text === undefined) return undefined;
  const { value, problem } = parseStrictJson(text);
  if (problem !== undefined) report.add(fileError('non-strict-json', file.path, problem));
  return value;
}
