export interface Leaf {
  /** Keys joined by dots. */
  path: string;
  from: unknown;
  to: unknown;
}

/** Each leaf in which two JSON values differ, in the first one's order. What one lacks is undefined. */
export function differingLeaves(from: unknown, to: unknown, path: string[] = []): Leaf[] {
  if (isObject(from) && isObject(to)) {
    const keys = new Set([...Object.keys(from), ...Object.keys(to)]);
    return [...keys].flatMap((key) => differingLeaves(from[key], to[key], [...path, key]));
  }
  return from === to ? [] : [{ path: path.join('.'), from, to }];
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
