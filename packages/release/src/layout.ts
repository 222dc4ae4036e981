import { fdir } from 'fdir';

export const MANIFEST_PATH = 'artifact_manifest.json';
export const CARD_PATH = 'README.md';
export const MANIFEST_SCHEMA_PATH = 'schemas/manifest.schema.json';

/** Everything under a folder but the folders themselves. Links are listed and not followed. */
export async function listFiles(
  dir: string,
  skipFolder?: (path: string) => boolean,
): Promise<string[]> {
  const paths = await new fdir({ exclude: (_name, path) => skipFolder?.(path) ?? false })
    .withRelativePaths()
    .withPathSeparator('/')
    .withErrors()
    .crawl(dir)
    .withPromise();
  return paths.sort();
}
