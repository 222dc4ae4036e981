import { quote } from '@benchmint/errors';
import type { Manifest, ManifestFile } from '@benchmint/schemas';
import { digestFile } from '@benchmint/sources';
import { basename, dirname, resolve } from 'node:path';
import { fileError, fileWarning, type Reporter } from '../findings';
import { listFiles, MANIFEST_PATH } from '../layout';
import { describeReadError, findFile, type FoundFile } from './release-folder';

/** What git and the Hub's clients add to a copy of a release. `.git` is a file in a worktree. */
const TOOL_FOLDERS = ['.git', '.cache'];
const TOOL_FILES = ['.git', '.gitattributes'];

/** A file that the build copied byte for byte can be held to its source, whatever its own hash says. */
export function checkCopies({ files, sources }: Manifest, report: Reporter): void {
  for (const { path, sha256, copy_of } of files) {
    const source = sources.find(({ name }) => name === copy_of);
    if (copy_of === undefined || sha256 === (source?.member ?? source)?.sha256) continue;
    const message = `it was built as an exact copy of the source ${quote(copy_of)}, and is no longer one`;
    report.add(fileWarning('copy-differs-from-source', path, message));
  }
}

/** Holds the folder to the manifest's list, and returns the listed files that are there to read. */
export async function checkFiles(
  dir: string,
  listed: readonly ManifestFile[],
  report: Reporter,
): Promise<Map<string, FoundFile>> {
  const found = new Map<string, FoundFile>();
  const expected = new Set([MANIFEST_PATH]);
  for (const entry of listed) {
    if (expected.has(entry.path)) {
      report.add(fileError('manifest-invalid', MANIFEST_PATH, `${entry.path} is listed twice`));
      continue;
    }
    expected.add(entry.path);
    const file = await findFile(dir, entry.path, report);
    if (file && (await checkBytes(file, entry, report))) found.set(entry.path, file);
  }

  const isToolFolder = (path: string): boolean =>
    TOOL_FOLDERS.includes(basename(path)) && dirname(resolve(path)) === resolve(dir);
  for (const path of await listFiles(dir, isToolFolder)) {
    if (expected.has(path) || TOOL_FILES.includes(path)) continue;
    report.add(
      fileWarning('extra-file', path, 'the manifest does not list it, so it was not checked'),
    );
  }
  return found;
}

async function checkBytes(
  file: FoundFile,
  entry: ManifestFile,
  report: Reporter,
): Promise<boolean> {
  const { path } = entry;
  try {
    const { sha256, bytes } = await digestFile(file.fullPath);
    if (bytes !== entry.bytes) {
      report.add(
        fileError('size-mismatch', path, `${bytes} bytes, but the manifest says ${entry.bytes}`),
      );
    }
    if (sha256 !== entry.sha256) {
      report.add(
        fileError(
          'hash-mismatch',
          path,
          `sha256 is ${sha256}, but the manifest says ${entry.sha256}`,
        ),
      );
    }
    return true;
  } catch (error) {
    report.add(fileError('unreadable-file', path, describeReadError(error, path)));
    return false;
  }
}
