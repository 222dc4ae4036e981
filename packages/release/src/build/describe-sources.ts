import type { ManifestFile, ManifestSource } from '@benchmint/schemas';
import type { PulledSource } from '@benchmint/sources';
import type { LoadedRecipe } from '../recipe/load-recipe';

/** The sources as the manifest lists them. */
export function describeSources(
  { recipe, kind }: LoadedRecipe,
  pulled: readonly PulledSource[],
): ManifestSource[] {
  const uses = kind.sourceUses(recipe.parameters);
  return pulled.flatMap(({ name, location, bytes, sha256, member }) => {
    const source = recipe.sources[name];
    if (!source) return [];
    return {
      ...{ name, location, bytes, sha256 },
      ...(member && { member }),
      license: source.license.trim(),
      citation: source.citation.trim(),
      redistribute: source.redistribute ?? 'no',
      copied: uses.some((use) => use.source === name && use.copied),
      simulated: source.simulated ?? false,
    };
  });
}

export function markCopies(
  files: readonly ManifestFile[],
  sources: readonly ManifestSource[],
): ManifestFile[] {
  return files.map((file) => {
    const copied = sources.find((source) => (source.member ?? source).sha256 === file.sha256);
    return copied ? { ...file, copy_of: copied.name } : file;
  });
}
