const TOLERANCE = 1e-12;

/** pandas misreads the last digit of some numbers, so files that `vot` wrote differ by that much. */
export function nearlyEqual(a: number, b: number): boolean {
  return Math.abs(a - b) <= TOLERANCE * Math.max(1, Math.abs(a), Math.abs(b));
}
