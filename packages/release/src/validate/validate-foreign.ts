import type { ForeignManifest } from '@benchmint/schemas';
import { compileSchema, isTableName, openTable } from '@benchmint/tables';
import { fileError, fileWarning, type Reporter } from '../findings';
import type { Kind } from '../kind';
import { MANIFEST_PATH } from '../layout';
import { leavesFolder } from '../safe-path';
import { tryToRecognise } from './recognise-table';
import { findFile, readDocument } from '../folder/read-files';
import type { FoundFile, ReleaseFolder } from '../folder/release-folder';
import { runKindChecks } from './run-kind-checks';
import { type ScreenedTable, screenTable } from './screen-table';
import { compileShipped, type ShippedSchema } from './shipped-schema';

type Artifact = ForeignManifest['data_artifacts'][number];

interface Repository {
  folder: ReleaseFolder;
  manifest: ForeignManifest;
  kinds: readonly Kind[];
  report: Reporter;
}

/** Checks a repository in the Verify-or-Trust layout by its own manifest and schemas. */
export async function validateForeign(repository: Repository): Promise<void> {
  const { manifest, kinds, report } = repository;
  report.skip({ check: 'hash-mismatch', reason: 'this manifest has no sizes or checksums' });
  report.skip({ check: 'card-mismatch', reason: 'this layout has no dataset card' });
  const schemas = await readSchemas(repository);
  const ownSchema = manifest.schema_files?.find(({ id }) => id === 'artifact_manifest')?.path;
  for (const { message } of schemas.get(ownSchema ?? '')?.check(manifest) ?? []) {
    report.add(fileError('manifest-invalid', MANIFEST_PATH, message));
  }

  const opened: { kind: Kind | undefined; table: ScreenedTable }[] = [];
  for (const artifact of manifest.data_artifacts) {
    const file = await findArtifact(artifact, repository);
    if (!file) continue;
    if (isTableName(file.path)) {
      opened.push(
        await openArtifact(file, artifact, schemas.get(artifact.schema ?? ''), repository),
      );
    } else {
      report.skip({
        check: 'schema-violation',
        file: file.path,
        reason: 'it is not CSV, TSV, JSON Lines or Parquet',
      });
    }
  }

  for (const kind of kinds) {
    const tables = opened.filter((entry) => entry.kind === kind).map(({ table }) => table);
    if (tables.length === 0) continue;
    const origin = { type: 'foreign', manifest } as const;
    await runKindChecks(kind, {
      origin,
      parameters: undefined,
      tables,
      documents: new Map(),
      report,
    });
  }
  for (const { table } of opened) await table.finish();
}

async function readSchemas({
  folder,
  manifest,
  report,
}: Repository): Promise<Map<string, ShippedSchema>> {
  const paths = new Set([
    ...(manifest.schema_files ?? []).map(({ path }) => path),
    ...manifest.data_artifacts.flatMap(({ schema }) => schema ?? []),
  ]);
  const schemas = new Map<string, ShippedSchema>();
  for (const path of paths) {
    const file = await findFile(folder, path, report);
    const value = file && (await readDocument(file, report));
    const shipped = value === undefined ? undefined : compileShipped(path, value, report);
    if (shipped) schemas.set(path, shipped);
  }
  return schemas;
}

async function findArtifact(
  artifact: Artifact,
  { folder, report }: Repository,
): Promise<FoundFile | undefined> {
  if (artifact.path !== undefined) return findFile(folder, artifact.path, report);
  const path = artifact.external_path;
  if (path === undefined) {
    report.add(
      fileError(
        'manifest-invalid',
        MANIFEST_PATH,
        'an artifact has neither path nor external_path',
      ),
    );
    return undefined;
  }
  if (leavesFolder(path) || folder.has(path)) return findFile(folder, path, report);
  const home = artifact.external_home ?? 'another place';
  report.add(
    fileWarning('external-artifact-absent', path, `it is kept at ${home}, and was not checked`),
  );
  return undefined;
}

async function openArtifact(
  { path: name, fullPath: path }: FoundFile,
  artifact: Artifact,
  shipped: ShippedSchema | undefined,
  { kinds, report }: Repository,
): Promise<{ kind: Kind | undefined; table: ScreenedTable }> {
  const known = await tryToRecognise({ path, name }, kinds, report);
  if (!known && !shipped)
    report.skip({ check: 'schema-violation', file: name, reason: 'it has no schema' });
  const schemas = [shipped?.schema ?? {}, known?.role.schema ?? {}];
  const schema = {
    properties: Object.fromEntries(
      schemas.flatMap(({ properties = {} }) => Object.entries(properties)),
    ),
    required: schemas.flatMap(({ required = [] }) => required),
  };
  const table = screenTable({
    ...{ name, role: known?.roleName ?? '', key: known?.role.key ?? [], report },
    open: () => openTable({ path, name, schema, exact: true }),
    checks: [
      shipped?.check ?? [],
      known ? compileSchema(known.role.schema, { removeAdditional: true }) : [],
    ].flat(),
    expectedRows: artifact.rows,
  });
  return { kind: known?.kind, table };
}
