import { expandSeed } from './seed-sequence';

const MULTIPLIER = 0x2360ed051fc65da44385df649fccf645n;
/** 128 bits as eight limbs of 16, whose products a double holds. BigInt is slower. */
const LIMBS = 8;
const BASE = 2 ** 16;

/** The 32-bit draws of `numpy.random.PCG64(seed)`: each output's low half, then its high half. */
export function pcg64(seed: bigint): () => number {
  const words = expandSeed(seed, 8);
  const odd = (joinWords(words.slice(4)) << 1n) | 1n;
  const [multiplier, increment] = [limbsOf(MULTIPLIER), limbsOf(odd)];
  let state = limbsOf((odd + joinWords(words.slice(0, 4))) * MULTIPLIER + odd);
  let next = limbsOf(0n);
  let spare: number | undefined;

  function advance(): void {
    for (let limb = 0, carry = 0; limb < LIMBS; limb++) {
      let sum = carry + increment[limb]!;
      for (let at = 0; at <= limb; at++) sum += state[at]! * multiplier[limb - at]!;
      carry = Math.floor(sum / BASE);
      next[limb] = sum - carry * BASE;
    }
    [state, next] = [next, state];
  }
  const word = (at: number): number => state[2 * at]! | (state[2 * at + 1]! << 16);

  return () => {
    if (spare !== undefined) {
      const draw = spare;
      spare = undefined;
      return draw;
    }
    advance();
    // The state's two halves are folded into 64 bits, and turned right by its top six bits.
    const turn = word(3) >>> 26;
    const first = turn >> 5;
    const low = word(first) ^ word(first + 2);
    const high = word(1 - first) ^ word(3 - first);
    spare = lowWordOf(low, high, turn & 31);
    return lowWordOf(high, low, turn & 31);
  };
}

/** The low word of two, after a shift to the right. */
function lowWordOf(high: number, low: number, shift: number): number {
  return ((low >>> shift) | ((high << 1) << (31 - shift))) >>> 0;
}

function limbsOf(value: bigint): Float64Array {
  return Float64Array.from({ length: LIMBS }, (_, at) =>
    Number(BigInt.asUintN(16, value >> BigInt(16 * at))),
  );
}

// Two little-endian 64-bit numbers, the more significant one first.
function joinWords([a = 0, b = 0, c = 0, d = 0]: number[]): bigint {
  return (BigInt(b) << 96n) | (BigInt(a) << 64n) | (BigInt(d) << 32n) | BigInt(c);
}
