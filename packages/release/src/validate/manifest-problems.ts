import { quote } from '@benchmint/errors';
import type { Manifest, ManifestFile } from '@benchmint/schemas';
import { type Kind, type Role, roleOf } from '../kind';
import { namesKey } from '../recipe/recipe-problems';
import type { ShippedSchema } from './shipped-schema';

/** Where a manifest names something that it does not hold, or breaks the schema shipped with it. */
export function* findManifestProblems(
  { manifest, kind }: { manifest: Manifest; kind: Kind },
  shipped: ShippedSchema | undefined,
): Generator<string> {
  const keyOf = (file: string): string[] | undefined =>
    roleOf(kind, manifest.files.find(({ path }) => path === file)?.role ?? '')?.key;
  for (const { message } of shipped?.check(manifest) ?? [])
    yield `by its shipped schema, ${message}`;
  for (const { source } of kind.sourceUses(manifest.parameters)) {
    if (!manifest.sources.some(({ name }) => name === source))
      yield `the parameters use the source ${quote(source)}, which is not listed`;
  }
  for (const { file, key } of manifest.withdrawn) {
    if (!namesKey(key, keyOf(file) ?? []))
      yield `the withdrawn ${quote(key)} is no key of a listed table`;
  }
}

export function findEntryProblem(
  entry: ManifestFile,
  role: Role,
  manifest: Manifest,
): string | undefined {
  if (role.key && entry.rows === undefined) return 'has no row count';
  if (role.imported && entry.config === undefined) return 'has no config';
  return manifest.files.some((file) => file.role === 'schema' && file.path === entry.schema)
    ? undefined
    : 'names no schema that the manifest lists';
}
