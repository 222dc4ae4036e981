/** The items of batches, one by one. An async generator would take several promises for each. */
export function unbatch<From, To>(
  batches: AsyncIterable<readonly From[]>,
  convert: (item: From) => To,
): AsyncIterator<To> {
  const source = batches[Symbol.asyncIterator]();
  let [batch, at] = [[] as readonly From[], 0];

  async function next(): Promise<IteratorResult<To>> {
    while (at === batch.length) {
      const result = await source.next();
      if (result.done) return { done: true, value: undefined };
      [batch, at] = [result.value, 0];
    }
    return { done: false, value: convert(batch[at++] as From) };
  }

  return {
    next,
    async return() {
      await source.return?.();
      return { done: true, value: undefined };
    },
  };
}
