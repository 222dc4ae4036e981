import { quote } from '@benchmint/errors';
import { differingLeaves } from '@benchmint/tables';
import { nearlyEqual } from './tolerance';

/** Each value of a stored baselines file that is not what the data gives. */
export function findBaselineDifferences(stored: unknown, computed: unknown): string[] {
  return differingLeaves(computed, stored)
    .filter(
      ({ from, to }) =>
        !(typeof from === 'number' && typeof to === 'number' && nearlyEqual(from, to)),
    )
    .map(({ path, from, to }) => `${path} is ${quote(to)}, but the data gives ${quote(from)}`);
}
