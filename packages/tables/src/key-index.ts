import { quote } from '@benchmint/errors';
import type { Values } from './table';

/** A number for each key, such as the line that it was first seen on. */
export interface KeyIndex {
  get(key: readonly string[]): number | undefined;
  /** Stores the number if the key is new. Otherwise it returns the one already stored. */
  claim(key: readonly string[], value: number): number | undefined;
}

/**
 * Tables repeat each part of their keys (a few thousand genes under every perturbation), so each
 * distinct part is kept once, and a row costs one map entry of two small integers.
 */
export function createKeyIndex(): KeyIndex {
  const groups = new Map<string, Map<number, number>>();
  const lastParts = new Map<string, number>();
  const groupName = (key: readonly string[]): string =>
    key.length === 2 ? (key[0] ?? '') : JSON.stringify(key.slice(0, -1));

  return {
    get: (key) => groups.get(groupName(key))?.get(lastParts.get(key.at(-1) ?? '') ?? -1),
    claim(key, value) {
      const name = groupName(key);
      const last = key.at(-1) ?? '';
      let group = groups.get(name);
      if (!group) groups.set(name, (group = new Map<number, number>()));
      let id = lastParts.get(last);
      if (id === undefined) lastParts.set(last, (id = lastParts.size));
      const stored = group.get(id);
      if (stored === undefined) group.set(id, value);
      return stored;
    },
  };
}

export function keyOf(values: object, columns: readonly string[]): string[] {
  return columns.map((column) => String((values as Values)[column]));
}

export function describeKey(values: object, columns: readonly string[]): string {
  return columns.map((column) => `${column} ${quote((values as Values)[column])}`).join(', ');
}
