import { mean } from './mean';

// From numpy 2.5. For all but the first, adding from left to right gives another last digit.
test.each([
  [7, 0.18985260770975057],
  [8, 0.17862103174603172],
  [107, 0.03526302513227167],
  [129, 0.030668410279474697],
  [1000, 0.0059874678655413615],
  [20011, 0.00044882204736553145],
])("the mean of %i terms from 1/3, 1/4… is numpy's to the bit", (length, expected) => {
  expect(mean(Float64Array.from({ length }, (_, index) => 1 / (index + 3)))).toBe(expected);
});
