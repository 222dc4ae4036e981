export interface ValueChange {
  /** Keys joined by dots. */
  path: string;
  from: unknown;
  to: unknown;
}

/** Each leaf in which two JSON values differ. What one side lacks is null. */
export function diffValues(from: unknown, to: unknown, path: string[] = []): ValueChange[] {
  if (isObject(from) && isObject(to)) {
    const keys = new Set([...Object.keys(from), ...Object.keys(to)]);
    return [...keys].flatMap((key) => diffValues(from[key], to[key], [...path, key]));
  }
  return from === to ? [] : [{ path: path.join('.'), from: from ?? null, to: to ?? null }];
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
