import { errorCode, InputError, unreadable } from '@benchmint/errors';
import {
  type ForeignManifest,
  foreignManifestSchema,
  type Manifest,
  manifestSchema,
} from '@benchmint/schemas';
import { compileSchema, type Schema } from '@benchmint/tables';
import { readdir } from 'node:fs/promises';
import { fileError, type Reporter } from '../findings';
import { describeUnknownKind, type Kind } from '../kind';
import { MANIFEST_PATH } from '../layout';
import { checkCard } from './check-card';
import { checkContents } from './check-contents';
import { checkCopies, checkFiles } from './check-files';
import { findFile, readDocument } from './release-folder';
import { validateForeign } from './validate-foreign';

/** Checks a release folder. It returns the manifest, where that is one of ours and is valid. */
export async function validateRelease(params: {
  dir: string;
  kinds: readonly Kind[];
  report: Reporter;
}): Promise<Manifest | undefined> {
  const { dir, kinds, report } = params;
  await requireManifest(dir);
  const file = await findFile(dir, MANIFEST_PATH, report);
  const value = file && (await readDocument(file, report));
  const fields = (value ?? {}) as Record<string, unknown>;
  if (typeof fields.format_version === 'number' && fields.format_version > 1) {
    throw new InputError(
      `${dir}: the release has format ${fields.format_version}, and this benchmint reads format 1. Upgrade benchmint.`,
    );
  }
  if (fields.pipelines !== undefined) {
    throw new InputError(
      `${dir}: this is a workspace, not a release. Build a pipeline, and validate the folder that it writes.`,
    );
  }

  const isForeign = fields.data_artifacts !== undefined && fields.format_version === undefined;
  if (
    value === undefined ||
    !fits(value, isForeign ? foreignManifestSchema : manifestSchema, report)
  ) {
    report.skip({ check: 'all others', reason: 'the manifest could not be used' });
    return undefined;
  }
  if (isForeign) {
    await validateForeign({ ...params, manifest: value as ForeignManifest });
    return undefined;
  }

  const manifest = value as Manifest;
  const found = await checkFiles(dir, manifest.files, report);
  checkCopies(manifest, report);
  const kind = kinds.find(({ name }) => name === manifest.kind);
  if (!kind)
    report.add(
      fileError('manifest-invalid', MANIFEST_PATH, describeUnknownKind(kinds, manifest.kind)),
    );
  if (!kind || !fits(manifest, { properties: { parameters: kind.parametersSchema } }, report)) {
    report.skip({
      check: 'all others',
      reason: "the manifest's kind or parameters could not be used",
    });
    return undefined;
  }
  await checkCard({ manifest, kind, found, report });
  await checkContents({ manifest, kind, found, report });
  return manifest;
}

async function requireManifest(dir: string): Promise<void> {
  const names = await readdir(dir).catch((error: unknown) => {
    const advice = 'Give the folder of a release; for a single table, use "benchmint audit".';
    throw errorCode(error) === 'ENOTDIR'
      ? new InputError(`${dir} is not a folder. ${advice}`)
      : unreadable(dir, error);
  });
  if (names.includes(MANIFEST_PATH)) return;
  throw new InputError(
    `${dir} has no ${MANIFEST_PATH}, so it is not a release. To check bare tables, use "benchmint audit".`,
  );
}

function fits(manifest: unknown, schema: Schema, report: Reporter): boolean {
  const problems = compileSchema(schema, { useDefaults: true })(manifest);
  for (const { message } of problems)
    report.add(fileError('manifest-invalid', MANIFEST_PATH, message));
  return problems.length === 0;
}
