import fc from 'fast-check';
import { parseStrictJson } from './strict-json';

test('takes whatever JSON.stringify writes', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 5 }), (value) => {
      const text = JSON.stringify(value);
      expect(parseStrictJson(text)).toEqual({ value: JSON.parse(text) });
    }),
    { seed: 1 },
  );
});

test.each(
  [
    ['{"a": NaN}', /NaN is not JSON/],
    ['[-Infinity]', /-Infinity is not JSON/],
    ['{"a": 1,}', /not valid JSON/],
    ['{"a": [1e999]}', /too large/],
    ['{"a": 1, "b": {"a": 2}, "a": 3}', /"a" stands twice/],
    ['{"a": 1, "\\u0061": 2}', /"a" stands twice/],
    ['['.repeat(100_000) + ']'.repeat(100_000), /limit of 64 levels/],
  ].map(([text, problem]) => [problem, text]),
)('refuses: %s', (problem, text) => {
  expect(parseStrictJson(text).problem).toMatch(problem);
});
