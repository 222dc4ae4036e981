import { InvalidArgumentError } from 'commander';

export function wholeNumberFrom(minimum: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= minimum) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${minimum} or more.`);
  };
}

/** Kept as text, because a seed may be too large for a JavaScript number. */
export function seedText(text: string): string {
  wholeNumberFrom(0)(text);
  return text;
}

export function cost(text: string): number {
  const value = text.trim() === '' ? NaN : Number(text);
  if (Number.isFinite(value) && value >= 0) return value;
  throw new InvalidArgumentError('It must be a number, 0 or more, such as 0.5.');
}
