import fc from 'fast-check';
import { createKeyIndex } from './key-index';

test.each([1, 2, 3])('agrees with a Map, for keys of %i parts', (width) => {
  const part = fc.string({ unit: fc.constantFrom('a', 'b', ',', '"'), maxLength: 3 });
  const keys = fc.array(fc.array(part, { minLength: width, maxLength: width }), {
    maxLength: 600,
    size: 'max',
  });
  fc.assert(
    fc.property(keys, (all) => {
      const index = createKeyIndex();
      const map = new Map();
      const found = all.map((key, row) => [index.get(key), index.claim(key, row)]);
      const expected = all.map((key, row) => {
        const first = map.get(JSON.stringify(key));
        map.set(JSON.stringify(key), first ?? row);
        return [first, first];
      });
      expect(found).toEqual(expected);
    }),
    { seed: 1, numRuns: 30 },
  );
});
