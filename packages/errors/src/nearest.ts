import { distance } from 'fastest-levenshtein';

/** The candidate that is fewest edits from `word`, if any is within `maxEdits`. Case is ignored. */
export function nearest(
  word: string,
  candidates: readonly string[],
  maxEdits: number = Math.max(2, Math.floor(word.length / 2)),
): string | undefined {
  return candidates
    .map((candidate) => ({
      candidate,
      edits: distance(word.toLowerCase(), candidate.toLowerCase()),
    }))
    .filter(({ edits }) => edits <= maxEdits)
    .sort((a, b) => a.edits - b.edits)[0]?.candidate;
}

/** What to tell someone who wrote `word` where one of `candidates` belongs. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const match = nearest(word, candidates);
  return match === undefined ? `Use one of: ${candidates.join(', ')}` : `Did you mean "${match}"?`;
}
