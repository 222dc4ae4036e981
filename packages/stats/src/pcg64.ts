import { expandSeed } from './seed-sequence';

const MULTIPLIER = 0x2360ed051fc65da44385df649fccf645n;

/** The 32-bit draws of `numpy.random.PCG64(seed)`: each output's low half, then its high half. */
export function pcg64(seed: bigint): () => number {
  const words = expandSeed(seed, 8);
  const increment = BigInt.asUintN(128, (joinWords(words.slice(4)) << 1n) | 1n);
  const advance = (from: bigint): bigint => BigInt.asUintN(128, from * MULTIPLIER + increment);
  let state = advance(increment + joinWords(words.slice(0, 4)));
  let spare: number | undefined;

  return () => {
    if (spare !== undefined) {
      const draw = spare;
      spare = undefined;
      return draw;
    }
    state = advance(state);
    const folded = BigInt.asUintN(64, (state >> 64n) ^ state);
    const rotated = ((folded << 64n) | folded) >> (state >> 122n);
    spare = Number(BigInt.asUintN(32, rotated >> 32n));
    return Number(BigInt.asUintN(32, rotated));
  };
}

// Two little-endian 64-bit numbers, the more significant one first.
function joinWords([a = 0, b = 0, c = 0, d = 0]: number[]): bigint {
  return (BigInt(b) << 96n) | (BigInt(a) << 64n) | (BigInt(d) << 32n) | BigInt(c);
}
