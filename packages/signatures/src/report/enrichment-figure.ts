import { digits, type Figure } from '@benchmint/release/report';
import type { GseaRow, OraRow } from '@benchmint/schemas';

const SETS_SHOWN = 6;
const SIGNIFICANT = 0.05;

export function enrichmentFigure(name: string, rows: readonly (GseaRow | OraRow)[]): Figure {
  const strength = (row: GseaRow | OraRow): number =>
    'nes' in row ? Math.abs(row.nes ?? 0) : row.overlap / (row.expected || 1);
  // A permutation's q has a floor, which differs by direction, so it cannot rank significant sets.
  const rank = (row: GseaRow | OraRow): number => ('nes' in row && row.q < SIGNIFICANT ? 0 : row.q);
  const top = rows.toSorted((a, b) => rank(a) - rank(b) || strength(b) - strength(a) || a.p - b.p);
  const significant = rows.filter(({ q }) => q < SIGNIFICANT).length;
  const isGsea = rows.some((row) => 'nes' in row);
  return {
    type: 'bars',
    title: `Top enrichments: ${name}`,
    caption:
      `${digits(significant)} of ${digits(rows.length)} gene sets have q < ${SIGNIFICANT}; the others are grey. ` +
      `Bars show ${isGsea ? 'the size of the normalised enrichment score (NES), orange for up and blue for down' : 'how many times the overlap exceeds chance'}.`,
    bars: top.slice(0, SETS_SHOWN).map((row) => {
      const size =
        'nes' in row ? `NES ${row.nes?.toFixed(2) ?? '?'}` : `${strength(row).toFixed(1)}×`;
      const tone = 'nes' in row ? (row.es > 0 ? 'second' : 'main') : 'third';
      return {
        label: row.set.replaceAll('_', ' '),
        value: strength(row),
        text: `${size}, q ${row.q < 0.001 ? row.q.toExponential(0) : row.q.toPrecision(2)}`,
        tone: row.q < SIGNIFICANT ? tone : 'muted',
      };
    }),
  };
}
