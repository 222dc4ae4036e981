import { quote } from '@benchmint/errors';
import { nearlyEqual } from './tolerance';

/** Each value of a stored baselines file that is not what the data gives. */
export function* findBaselineDifferences(
  stored: unknown,
  computed: unknown,
  path: string[] = [],
): Generator<string> {
  if (isObject(stored) && isObject(computed)) {
    for (const key of new Set([...Object.keys(computed), ...Object.keys(stored)])) {
      yield* findBaselineDifferences(stored[key], computed[key], [...path, key]);
    }
    return;
  }
  const same =
    typeof stored === 'number' && typeof computed === 'number'
      ? nearlyEqual(stored, computed)
      : stored === computed;
  if (!same) yield `${path.join('.')} is ${quote(stored)}, but the data gives ${quote(computed)}`;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
