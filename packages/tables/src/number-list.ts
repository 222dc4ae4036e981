/** A growing list of numbers, outside the garbage-collected heap. */
export interface NumberList {
  /** Returns the value's place. */
  push(value: number): number;
  values(): Float64Array;
}

export function numberList(): NumberList {
  let [stored, length] = [new Float64Array(16), 0];
  return {
    push(value) {
      if (length === stored.length) {
        const larger = new Float64Array(Math.ceil(1.25 * length));
        larger.set(stored);
        stored = larger;
      }
      stored[length] = value;
      return length++;
    },
    values: () => stored.subarray(0, length),
  };
}
