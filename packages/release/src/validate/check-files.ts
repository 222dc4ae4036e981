import { quote } from '@benchmint/errors';
import type { Manifest, ManifestFile } from '@benchmint/schemas';
import { digestFile } from '@benchmint/sources';
import { fileError, fileWarning, type Reporter } from '../findings';
import { MANIFEST_PATH } from '../layout';
import { describeReadError, findFile } from '../folder/read-files';
import type { FoundFile, ReleaseFolder } from '../folder/release-folder';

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
  folder: ReleaseFolder,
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
    const file = await findFile(folder, entry.path, report);
    if (file && (await checkBytes(file, entry, report))) found.set(entry.path, file);
  }

  for (const path of await folder.list()) {
    if (expected.has(path)) continue;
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
