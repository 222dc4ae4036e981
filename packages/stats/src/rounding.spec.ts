import { roundHalfEven } from './rounding';

test("rounds as Python's round does", () => {
  expect([0.5, 1.5, 2.5, 2.5000000000000004, 3.4, 0.49999999999999994].map(roundHalfEven)).toEqual([
    0, 2, 2, 3, 3, 0,
  ]);
});
