const MAX_LENGTH = 100;

/** A user's value as it appears in a message: delimited, on one line and short. */
export function quote(value: unknown): string {
  const text =
    typeof value === 'string' || typeof value === 'object' ? JSON.stringify(value) : plain(value);
  return text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text;
}

function plain(value: unknown): string {
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : 'nothing';
}
