import { type PulledSource, type PullOptions, pullSources } from '@benchmint/sources';
import type { LoadedRecipe } from './load-recipe';

export function pullRecipe(
  { path, recipe }: LoadedRecipe,
  options: PullOptions,
): Promise<PulledSource[]> {
  // Named after the recipe, so that two recipes in one folder keep two locks.
  const lockPath = `${path.replace(/\.ya?ml$/i, '')}.lock.json`;
  return pullSources({ ...options, sources: recipe.sources, lockPath });
}
