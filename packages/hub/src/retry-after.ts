/** The longest pause that a server may ask for: a little over the Hub's window of five minutes. */
export const MAX_WAIT_SECONDS = 310;

/** The pause that a Retry-After header asks for, in either of its forms. */
export function secondsToWait(retryAfter: string | undefined): number {
  if (retryAfter === undefined) return 0;
  if (/^\d+$/.test(retryAfter)) return Number(retryAfter);
  return Math.max(0, Math.ceil((Date.parse(retryAfter) - Date.now()) / 1000) || 0);
}
