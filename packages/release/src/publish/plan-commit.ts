import type { RemoteFile } from '@benchmint/hub/client';
import { isToolFile } from '../layout';

export interface LocalFile {
  path: string;
  fullPath: string;
  bytes: number;
  sha256: string;
  blobId: string;
}

export interface CommitPlan {
  uploads: (LocalFile & { replaces: boolean })[];
  deletions: string[];
}

type Tree = ReadonlyMap<string, RemoteFile>;

/** The local files that a tree lacks, or holds with other bytes. */
export function findDiffering(files: readonly LocalFile[], tree: Tree): LocalFile[] {
  return files.filter(
    ({ path, sha256, blobId }) =>
      tree.get(path)?.sha256 !== sha256 && tree.get(path)?.blobId !== blobId,
  );
}

/** Only what the previous release listed is ever deleted; any other file is someone's own. */
export function planCommit(
  files: readonly LocalFile[],
  tree: Tree,
  previouslyListed: readonly string[],
): CommitPlan {
  const kept = new Set(files.map(({ path }) => path));
  return {
    uploads: findDiffering(files, tree).map((file) => ({ ...file, replaces: tree.has(file.path) })),
    deletions: [...new Set(previouslyListed)].filter(
      (path) => tree.has(path) && !kept.has(path) && !isToolFile(path),
    ),
  };
}
