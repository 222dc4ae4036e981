// For callers that cannot go on without the file, where validation would report it and continue.
import { InputError } from '@benchmint/errors';
import { type Manifest, manifestSchema } from '@benchmint/schemas';
import { compileSchema } from '@benchmint/tables';
import type { Finding } from '../findings';
import { MANIFEST_PATH } from '../layout';
import { locateSafely, readDocument } from './read-files';
import type { FoundFile, ReleaseFolder } from './release-folder';

function stop(folder: ReleaseFolder, { file, message }: Finding): never {
  throw new InputError(`${folder.name}, ${file}: ${message}. Run "benchmint validate" on it.`);
}

export async function requireFile(folder: ReleaseFolder, path: string): Promise<FoundFile> {
  const found = await locateSafely(folder, path);
  return 'fullPath' in found ? found : stop(folder, found);
}

export async function requireDocument(folder: ReleaseFolder, path: string): Promise<unknown> {
  return readDocument(await requireFile(folder, path), { add: (finding) => stop(folder, finding) });
}

/** Apart from other input errors, because nobody may take such a release for no release. */
export class NewerFormatError extends InputError {}

export function refuseNewerFormat(folder: ReleaseFolder, manifest: unknown): void {
  const format = (manifest as { format_version?: unknown } | null | undefined)?.format_version;
  if (typeof format !== 'number' || format <= 1) return;
  throw new NewerFormatError(
    `${folder.name}: the release has format ${format}, and this benchmint reads format 1. Upgrade benchmint.`,
  );
}

/** The manifest of one of our releases. It throws an InputError for any other folder. */
export async function requireManifest(folder: ReleaseFolder): Promise<Manifest> {
  if (!folder.has(MANIFEST_PATH))
    throw new InputError(`${folder.name} has no ${MANIFEST_PATH}, so it is not a release.`);
  const value = await requireDocument(folder, MANIFEST_PATH);
  refuseNewerFormat(folder, value);
  const [problem] = compileSchema(manifestSchema)(value);
  if (!problem) return value as Manifest;
  throw new InputError(
    `${folder.name} is not a release that this benchmint built: in its manifest, ${problem.message}.`,
  );
}
