import { InputError } from '@benchmint/errors';
import { foldName } from '@benchmint/tables/grids';
import { describeColumn, textOf } from '../sheets/cells';
import { requireColumns } from '../sheets/find-columns';
import { OtherTableError } from '../sheets/other-table-error';
import type { Column, Sheet } from '../sheets/read-sheet';
import { cannotTell, type Hints, howToName, NONE } from './hints';
import { type Heading, labelOf, readHeading, type Statistic } from './read-heading';
import { holdsNumbers } from './read-value';

export const STATISTICS: readonly Statistic[] = ['effect', 'se', 'p', 'q'];

/** The columns of one contrast. */
export interface Block extends Partial<Record<Statistic, Heading>> {
  contrast: string;
  /** The column that stands for the block when others are paired with it. */
  anchor: Heading;
  /** The anchors of all the table's contrasts, also of those that were not asked for. */
  siblings: Heading[];
}

const ENRICHMENT = /^(nes|setsize|generatio|enrichmentscore|coreenrichment|leadingedge)$/;
const MAXQUANT = /^(majorityproteinids|razor\+uniquepeptides|fastaheaders|ms\/mscount|proteinids)$/;
const TEST_STATISTIC = /^(t|z|b|f|lr)$|stat|score|expr|cpm|mean|strand|dist|intercept|^[tz]val/;

export function chooseStatistics(sheet: Sheet, hints: Hints): Block[] {
  const named = namedHeadings(sheet, hints);
  if (named.size === 0) refuseOtherTables(sheet);
  const taken = [...named.values()].flat().map(({ index }) => index);
  const found = recognise(sheet);
  const free = found.filter(({ index }) => !taken.includes(index));
  const candidates = (statistic: Statistic): Heading[] =>
    named.get(statistic) ?? bestOf(free, statistic);
  if (!named.has('effect') && candidates('effect').length === 0) refuseUnnamedEffect(sheet, found);

  const lead = (['effect', 'p', 'q'] as const).find((key) => candidates(key).length > 0);
  if (!lead) {
    throw new InputError(
      `${sheet.place}: no column holds an effect, a p-value or a q-value. Name one with ${howToName('effect')}.`,
    );
  }
  const anchors = candidates(lead);
  const recognised = bestOf(found, lead);
  const isSubset = anchors.every(({ index }) => recognised.some((other) => other.index === index));
  const siblings = isSubset ? recognised : anchors;
  const blocks: Block[] = anchors.map((anchor) => ({ contrast: '', anchor, siblings }));

  for (const statistic of STATISTICS) {
    const columns = candidates(statistic);
    if (columns.length === 0) continue;
    const isGiven =
      statistic === lead || (named.has(statistic) && columns.length === blocks.length);
    const amongAll = siblings.length > 1 ? pairUp(siblings, columns) : undefined;
    const paired = isGiven
      ? columns
      : amongAll
        ? anchors.map(({ index }) => amongAll[siblings.findIndex((other) => other.index === index)])
        : pairUp(anchors, columns);
    if (!paired) {
      const isShared = columns.length < anchors.length;
      throw cannotTell(sheet, isShared ? lead : statistic, isShared ? anchors : columns);
    }
    blocks.forEach((block, at) => paired[at] && (block[statistic] = paired[at]));
  }
  return nameContrasts(blocks);
}

function namedHeadings(sheet: Sheet, hints: Hints): Map<Statistic, Heading[]> {
  const headingsOf = (statistic: Statistic): Heading[] =>
    [hints[statistic] ?? []]
      .flat()
      .flatMap((name) => (name === NONE ? [] : requireColumns(sheet, name)))
      .map((column) => {
        const { effectType, logBase, isPercent = false } = readHeading(column) ?? {};
        const scale = { ...(effectType && { effectType }), ...(logBase && { logBase }), isPercent };
        return { ...column, ...scale, statistic, rank: 0, label: labelOf(column.name) };
      });
  return new Map(STATISTICS.filter((key) => hints[key]).map((key) => [key, headingsOf(key)]));
}

function recognise({ columns, rows }: Sheet): Heading[] {
  // MaxQuant's own Q-value says how surely a protein was identified, not whether it changed.
  const isMaxQuant = columns.some(({ name }) => MAXQUANT.test(foldName(name)));
  return columns
    .filter(({ name }) => !(isMaxQuant && /^(N: )?Q[-.]value$/.test(name)))
    .flatMap((column) => readHeading(column) ?? coefficientOf(column, columns) ?? [])
    .filter(({ index }) => holdsNumbers(rows.map(({ cells }) => cells[index])));
}

/** Only its standard error tells a coefficient from limma's B, or from a level of methylation. */
function coefficientOf(column: Column, columns: readonly Column[]): Heading | undefined {
  const has = (header: RegExp): boolean => columns.some(({ name }) => header.test(name));
  const heading = { ...column, statistic: 'effect', rank: 4, label: '' } as const;
  if (column.name === 'b' && has(/^se_b$/)) return { ...heading, effectType: 'log_fold_change' };
  const isBeta = /^(beta|β)$/i.test(column.name) && has(/^(se|std.?err(or)?)$/i);
  return isBeta ? { ...heading, effectType: 'difference' } : undefined;
}

function bestOf(headings: readonly Heading[], statistic: Statistic): Heading[] {
  const all = headings.filter((heading) => heading.statistic === statistic);
  const best = Math.min(...all.map(({ rank }) => rank));
  const chosen = all.filter(({ rank }) => rank === best);
  if (statistic !== 'effect') return chosen;
  // An effect on another scale is a contrast of its own if a p-value carries its label.
  const isOwn = (heading: Heading): boolean =>
    keyOf(heading) !== '' &&
    !all.some((other) => other.rank < heading.rank && keyOf(other) === keyOf(heading)) &&
    headings.some((other) => other.statistic !== 'effect' && keyOf(other) === keyOf(heading));
  return all.filter((heading) => chosen.includes(heading) || isOwn(heading));
}

function refuseOtherTables({ place, columns, rows }: Sheet): void {
  const term = columns.find(({ name }) => ENRICHMENT.test(foldName(name)));
  if (term) {
    throw new OtherTableError(
      place,
      `with its column ${describeColumn(term)}, this is a table of enriched gene sets, not of genes`,
      `If it is one of genes, name its columns, as with ${howToName('p')}.`,
    );
  }
  const [first] = columns;
  const isStatistic =
    first && (readHeading({ ...first, above: '' }) ?? foldName(first.name) === 'basemean');
  if (isStatistic && rows.every(({ cells }) => /^[a-z]\w{2}/i.test(textOf(cells[0])))) {
    throw new InputError(
      `${place}: ${describeColumn(first)} stands over names, so the header seems to be one column too far left. Insert a cell at its start.`,
    );
  }
}

function refuseUnnamedEffect(sheet: Sheet, found: readonly Heading[]): void {
  const signed = sheet.columns.filter(({ name, index }) => {
    if (found.some((heading) => heading.index === index)) return false;
    if (/(?<![a-z])(vs|versus|fc|fold)(?![a-z])|change|regulation/i.test(name))
      return holdsNumbers(sheet.rows.map(({ cells }) => cells[index]));
    const isNegative = sheet.rows.some(({ cells }) => /^[-−]\d/.test(textOf(cells[index])));
    return isNegative && (name === 'b' || !TEST_STATISTIC.test(foldName(name)));
  });
  if (signed.length > 0) throw cannotTell(sheet, 'effect', signed);
}

function keyOf({ above, label }: Heading): string {
  return (labelOf(above) + label).toLowerCase().replace(/[^\p{L}\d+]/gu, '');
}

/** The column that goes with each anchor: by its label, or else by standing beside it. */
function pairUp(anchors: Heading[], columns: Heading[]): (Heading | undefined)[] | undefined {
  if (anchors.length === 1 && columns.length === 1) return columns;
  const keys = anchors.map(keyOf);
  const matches = keys.map((key) => columns.filter((column) => keyOf(column) === key));
  // A bare "FDR" among labelled ones could belong to any of them, so it needs its place to agree.
  const isLabelled =
    new Set(keys).size === keys.length && matches.every(({ length }) => length < 2);
  const isComplete = matches.every(({ length }) => length === 1);
  const isPartial = !keys.includes('') && matches.flat().length === columns.length;
  if (isLabelled && (isComplete || isPartial)) return matches.map(([column]) => column);
  const isMisplaced = (column: Heading, at: number): boolean =>
    keyOf(column) !== '' && keyOf(column) !== keys[at] && keys.includes(keyOf(column));
  return alternate(anchors, columns) && !columns.some(isMisplaced) ? columns : undefined;
}

/** Whether each anchor has one of the columns beside it, always on the same side. */
export function alternate(anchors: readonly Column[], columns: readonly Column[]): boolean {
  const order = [...anchors, ...columns].sort((a, b) => a.index - b.index);
  const isAnchor = order.map((column) => anchors.includes(column));
  return anchors.length === columns.length && isAnchor.every((is, at) => is !== isAnchor[at + 1]);
}

function nameContrasts(blocks: Block[]): Block[] {
  const isAlone = blocks.length === 1 && blocks[0]?.siblings.length === 1;
  const nameOf = ({ above, label }: Heading): string => {
    // Over a single contrast, the row above may be anything, such as the date of an export.
    const span = isAlone && !/(?<![a-z])(vs|versus)(?![a-z])/i.test(above) ? '' : above;
    return `${labelOf(span) === '' ? '' : span} ${label}`.trim();
  };
  // What else the header of a lone p-value says is more often its test than its contrast.
  const isName = (name: string, at: number): boolean =>
    name !== '' && (at === 0 || !isAlone || /(?<![a-z])(vs|versus)(?![a-z])|\//i.test(name));
  const names = blocks.map(
    ({ anchor, p, q }) => [anchor, p ?? anchor, q ?? anchor].map(nameOf).find(isName) ?? '',
  );
  const areUsable = isAlone || (!names.includes('') && new Set(names).size === names.length);
  return blocks.map((block, at) => ({
    ...block,
    contrast: areUsable ? (names[at] ?? '') : `contrast ${at + 1}`,
  }));
}
