// The constants of O'Neill's seed_seq_fe, which numpy's SeedSequence uses.
const POOL_SIZE = 4;
const ABSORB = { start: 0x43b0d7e5, step: 0x931e8875 };
const EMIT = { start: 0x8b51f9dd, step: 0x58f38ded };
const MIX_KEPT = 0xca01f9dd;
const MIX_ADDED = 0x4973f715;

/** The 32-bit words of `numpy.random.SeedSequence(seed).generate_state(count)`. */
export function expandSeed(seed: bigint, count: number): number[] {
  const entropy = splitIntoWords(seed);
  const absorb = rollingHash(ABSORB);
  let pool = Array.from({ length: POOL_SIZE }, (_, slot) => absorb(entropy[slot] ?? 0));
  for (let from = 0; from < POOL_SIZE; from++) {
    const word = pool[from] ?? 0;
    pool = pool.map((kept, slot) => (slot === from ? kept : mix(kept, absorb(word))));
  }
  for (const word of entropy.slice(POOL_SIZE)) {
    pool = pool.map((kept) => mix(kept, absorb(word)));
  }
  const emit = rollingHash(EMIT);
  return Array.from({ length: count }, (_, index) => emit(pool[index % POOL_SIZE] ?? 0));
}

function splitIntoWords(seed: bigint): number[] {
  if (seed < 0n) throw new RangeError('A seed cannot be negative.');
  const words: number[] = [];
  for (let rest = seed; rest > 0n; rest >>= 32n) words.push(Number(rest & 0xffffffffn));
  return words;
}

function rollingHash({ start, step }: { start: number; step: number }): (word: number) => number {
  let multiplier = start;
  return (word) => {
    const masked = word ^ multiplier;
    multiplier = Math.imul(multiplier, step);
    return foldHalves(Math.imul(masked, multiplier));
  };
}

function mix(kept: number, added: number): number {
  return foldHalves(Math.imul(MIX_KEPT, kept) - Math.imul(MIX_ADDED, added));
}

function foldHalves(word: number): number {
  return (word ^ (word >>> 16)) >>> 0;
}
