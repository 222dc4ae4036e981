export { commitFiles } from './commit-files';
export { createDataset, requireWriteAccess } from './account';
export { connectDataset, type Dataset, type DatasetOptions } from './dataset';
export { createTag, listTags } from './tags';
export { gitBlobId } from './git-blob-id';
export { hashRemoteFile } from './hash-remote-file';
export { listTree, type RemoteFile, resolveRevision } from './read-tree';
export { requireAcceptedCard } from './card-check';
