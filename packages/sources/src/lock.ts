import { type Lock, lockSchema } from '@benchmint/schemas';
import { readJsonFile, writeJsonFile } from './json-file';

export type LockEntry = Lock['sources'][string];

export async function readLock(path: string): Promise<Map<string, LockEntry>> {
  const lock = await readJsonFile<Lock>(path, lockSchema);
  return new Map(Object.entries(lock?.sources ?? {}));
}

export async function writeLock(path: string, entries: Map<string, LockEntry>): Promise<void> {
  const sorted = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
  const lock: Lock = { format_version: 1, sources: Object.fromEntries(sorted) };
  await writeJsonFile(path, lock);
}
