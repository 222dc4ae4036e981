import type { Finding, Reporter } from '@benchmint/release';
import { createRowBudget, createRowStore, type RowStore } from './row-store';

export interface FindingGroup {
  check: string;
  severity: Finding['severity'];
  /** The first finding in each file, from which a kind may choose what to draw. */
  firsts: Map<string, Finding>;
  rows: RowStore;
}

/** Counts every finding, and keeps as many as a page can show. */
export interface FindingLog extends Required<Reporter> {
  /** By check and severity, since some checks have both. */
  groups: Map<string, FindingGroup>;
  totals: Record<Finding['severity'], number>;
  skipped: RowStore;
  measured: RowStore;
}

export function createFindingLog(): FindingLog {
  const budget = createRowBudget();
  const groups = new Map<string, FindingGroup>();
  const totals = { error: 0, warning: 0 };
  const [skipped, measured] = [createRowStore(budget), createRowStore(budget)];
  return {
    ...{ groups, totals, skipped, measured },
    add(finding) {
      const { check, severity, file, line, subject = {}, message } = finding;
      const key = `${severity} ${check}`;
      const group = groups.get(key) ?? {
        ...{ check, severity },
        firsts: new Map<string, Finding>(),
        rows: createRowStore(budget),
      };
      groups.set(key, group);
      if (!group.firsts.has(file)) group.firsts.set(file, finding);
      group.rows.add([file, line ?? '', Object.values(subject).join(', '), message]);
      totals[severity] += 1;
    },
    skip({ check, file = '', reason }) {
      skipped.add([check, file, reason]);
    },
    measure({ name, file, message }) {
      measured.add([name, file, message]);
    },
  };
}
