import { quote } from '@benchmint/errors';
import type { Values } from './table';

/** A whole number below 2³² for each key, such as the line that it was first seen on. */
export interface KeyIndex {
  get(key: readonly string[]): number | undefined;
  /** Stores the number if the key is new. Otherwise it returns the one already stored. */
  claim(key: readonly string[], value: number): number | undefined;
}

/** A slot holds the ids of a key's two halves, then its number. Ids start at 1; 0 is a free slot. */
const SLOT = 3;

/**
 * Tables repeat each part of their keys (a few thousand genes under every perturbation), so each
 * part is kept once. The pairs live in a hash table of integers, outside the garbage-collected
 * heap: a Map would take several times the memory, and stops at 16 million entries.
 */
export function createKeyIndex(): KeyIndex {
  const heads = new Map<string, number>();
  const tails = new Map<string, number>();
  let slots = new Uint32Array(SLOT * 64);
  let size = 0;

  function find(head: number, tail: number): number {
    const mask = slots.length / SLOT - 1;
    const mixed = Math.imul(Math.imul(head, 0x9e3779b1) ^ tail, 0x85ebca6b);
    for (let probe = mixed ^ (mixed >>> 15); ; probe++) {
      const at = SLOT * (probe & mask);
      if (slots[at] === 0 || (slots[at] === head && slots[at + 1] === tail)) return at;
    }
  }

  function store(at: number, head: number, tail: number, value: number): void {
    slots[at] = head;
    slots[at + 1] = tail;
    slots[at + 2] = value;
  }

  function grow(): void {
    const old = slots;
    slots = new Uint32Array(2 * old.length);
    for (let at = 0; at < old.length; at += SLOT) {
      const head = old[at] ?? 0;
      const tail = old[at + 1] ?? 0;
      if (head !== 0) store(find(head, tail), head, tail, old[at + 2] ?? 0);
    }
  }

  return {
    get(key) {
      const at = find(heads.get(headOf(key)) ?? 0, tails.get(key.at(-1) ?? '') ?? 0);
      return slots[at] === 0 ? undefined : slots[at + 2];
    },
    claim(key, value) {
      const head = idOf(heads, headOf(key));
      const tail = idOf(tails, key.at(-1) ?? '');
      const at = find(head, tail);
      if (slots[at] !== 0) return slots[at + 2];
      store(at, head, tail, value);
      if (++size > (0.75 * slots.length) / SLOT) grow();
      return undefined;
    },
  };
}

function headOf(key: readonly string[]): string {
  return key.length === 2 ? (key[0] ?? '') : JSON.stringify(key.slice(0, -1));
}

function idOf(ids: Map<string, number>, part: string): number {
  const known = ids.get(part);
  if (known === undefined) ids.set(part, ids.size + 1);
  return known ?? ids.size;
}

export function keyOf(values: object, columns: readonly string[]): string[] {
  return columns.map((column) => String((values as Values)[column]));
}

export function describeKey(values: object, columns: readonly string[]): string {
  return columns.map((column) => `${column} ${quote((values as Values)[column])}`).join(', ');
}
