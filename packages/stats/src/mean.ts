const LANES = 8;
const BLOCK = 128;

/**
 * The mean, with the additions in numpy's order. The last bit matters: a mean decides a
 * budget that is rounded half to even.
 */
export function mean(values: Float64Array): number {
  return pairwiseSum(values) / values.length;
}

function pairwiseSum(values: Float64Array): number {
  if (values.length > BLOCK) {
    const middle = wholeLanes(Math.floor(values.length / 2));
    return pairwiseSum(values.subarray(0, middle)) + pairwiseSum(values.subarray(middle));
  }
  const inLanes = wholeLanes(values.length);
  const lane = (start: number): number => {
    let total = 0;
    for (let index = start; index < inLanes; index += LANES) total += values[index] ?? 0;
    return total;
  };
  const pair = (start: number): number => lane(start) + lane(start + 1);
  const half = (start: number): number => pair(start) + pair(start + 2);
  return values.subarray(inLanes).reduce((total, value) => total + value, half(0) + half(4));
}

function wholeLanes(count: number): number {
  return count - (count % LANES);
}
