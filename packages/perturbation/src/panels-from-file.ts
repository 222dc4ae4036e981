import { InputError } from '@benchmint/errors';
import { type Edge, type Panel, substrateRowSchema } from '@benchmint/schemas';
import { dropRepeatedRows, REPEAT_REASON, requireValidRows, type Row } from '@benchmint/tables';
import { drawPanels } from './draw-panels';
import { EDGE_KEY } from './label-edges';
import { DEFAULTS, type PanelSettings } from './parameters';
import { planPanels } from './plan-panels';
import { describeUndecided, openSubstrate } from './read-substrate';
import { allowingUnknowns } from './roles';
import { countEdge, describeSubstrate, type SubstrateFacts, type Tally } from './tally';

/** A larger substrate is read a second time instead of being kept in memory. */
const MAX_HELD_EDGES = 100_000;

export interface DrawnPanels {
  panels: Panel[];
  substrate: SubstrateFacts;
  dropped: { reason: string; rows: number }[];
}

/** Panels from a substrate as a user saved it. */
export async function panelsFromFile(
  file: { path: string; sheet?: string | undefined },
  settings: PanelSettings,
): Promise<DrawnPanels> {
  // The draw needs only labels and calls, and effects from another tool may lack the rest.
  const schema = allowingUnknowns(substrateRowSchema);
  const { table, undecided } = await openSubstrate(file, DEFAULTS.thresholds, schema);
  const { table: edges, repeats } = dropRepeatedRows(
    requireValidRows<Edge>(table, schema),
    EDGE_KEY,
  );
  const tally: Tally = new Map();
  let held: Row<Edge>[] | undefined = [];
  for await (const row of edges) {
    countEdge(tally, row.values);
    if (held && held.push(row) > MAX_HELD_EDGES) held = undefined;
  }
  if (tally.size === 0) {
    throw new InputError(
      `${table.name}: no row has the real_label POSITIVE or TESTED_NEGATIVE. Is it the right file?`,
    );
  }
  const dropped = [
    ...[...undecided].map(([label, rows]) => ({ reason: describeUndecided(label), rows })),
    { reason: REPEAT_REASON, rows: repeats() },
  ];
  return {
    panels: [...(await drawPanels(held ?? edges, planPanels(tally, settings)))],
    substrate: describeSubstrate(tally, settings),
    dropped: dropped.filter(({ rows }) => rows > 0),
  };
}
