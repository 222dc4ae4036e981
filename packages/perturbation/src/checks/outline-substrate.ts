import type { CheckedTable } from '@benchmint/release';
import type { Edge } from '@benchmint/schemas';
import type { Row } from '@benchmint/tables';

/** What a pass over a substrate has shown, so that other checks need not read it again. */
export interface OutlinedSubstrate extends CheckedTable<Edge> {
  /** The first row of each perturbation under each of its regimes, in the file's order. */
  firstRows: Map<string, Row<Edge>>;
  genes: Set<string>;
}

/** The same table, whose outline fills as it is read. */
export function outlineSubstrate(table: CheckedTable<Edge>): OutlinedSubstrate {
  const [firstRows, genes] = [new Map<string, Row<Edge>>(), new Set<string>()];
  return {
    ...table,
    firstRows,
    genes,
    async *[Symbol.asyncIterator]() {
      let last: Edge | undefined;
      for await (const row of table) {
        const { perturbation, regime, gene } = row.values;
        if (perturbation !== last?.perturbation || regime !== last.regime) {
          const key = `${perturbation}\n${regime}`;
          if (!firstRows.has(key)) firstRows.set(key, row);
        }
        genes.add(gene);
        last = row.values;
        yield row;
      }
    },
  };
}
