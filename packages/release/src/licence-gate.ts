import type { ManifestSource } from '@benchmint/schemas';

/** The sources whose terms keep a release from being shared, each with the reason. */
export function findPublishBlockers(
  sources: readonly ManifestSource[],
): { source: string; reason: string }[] {
  return sources.flatMap(({ name, redistribute, copied }) => {
    if (redistribute === 'no') return { source: name, reason: 'it may not be redistributed' };
    return redistribute === 'derived-only' && copied
      ? { source: name, reason: 'the release copies it, and only derived data may be shared' }
      : [];
  });
}
