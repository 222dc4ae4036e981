import { parseHubAddress } from '@benchmint/hub';
import type { NetworkOptions } from '@benchmint/sources';
import type { Finding } from '../findings';
import { openLocalFolder } from './local-folder';

export interface FoundFile {
  /** As the manifest writes it. */
  path: string;
  /** Where it can be read on this machine. */
  fullPath: string;
  bytes: number;
}

/** The files of a release, on disk or at one commit on the Hub. */
export interface ReleaseFolder {
  name: string;
  isOnHub: boolean;
  /** Every file, less what git and the Hub's clients add to a copy. */
  list(): Promise<string[]>;
  has(path: string): boolean;
  /** The file, downloaded if need be, or why it cannot be read. */
  locate(path: string): Promise<FoundFile | Finding>;
  /** Its sha256, where the Hub states one, which spares a download. */
  statedHash(path: string): string | undefined;
}

/** Opens a folder, or `hf://datasets/OWNER/NAME[@REV]`. */
export async function openRelease(
  address: string,
  options: NetworkOptions = {},
): Promise<ReleaseFolder> {
  const onHub = parseHubAddress(address);
  if (!onHub) return openLocalFolder(address);
  return (await import('./hub-folder')).openHubAddress(onHub, options);
}
