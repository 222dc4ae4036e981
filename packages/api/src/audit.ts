import { InputError } from '@benchmint/errors';
import { auditFiles, chooseKind, loadRecipe } from '@benchmint/release';
import { collectReport } from './collect-report';
import { explained } from './explained';
import { KINDS } from './kinds';
import type { Report } from './report';

interface AuditOptions {
  /** A recipe whose parameters to use, in place of the published ones. */
  recipe?: string | undefined;
  /** The sheet to read, where several in a workbook fit. */
  sheet?: string | undefined;
  /** Let warnings make `ok` false too. */
  strict?: boolean | undefined;
}

/** Runs a kind's checks on bare files. A failed check does not reject: read `ok`. */
export async function audit(
  kind: 'perturbation' | 'signatures' | 'literature',
  files: string | readonly string[],
  options: AuditOptions = {},
): Promise<Report> {
  const { recipe, sheet, strict } = options;
  const chosen = chooseKind(KINDS, kind);
  const paths = [...new Set([files].flat())];
  // A pattern that matched nothing must not look like a pass.
  if (paths.length === 0) throw new InputError('There are no files to audit.');
  return explained(async () => {
    const loaded = recipe === undefined ? undefined : await loadRecipe(recipe, [chosen]);
    return collectReport(
      (report) =>
        auditFiles({
          kind: loaded?.kind ?? chosen,
          files: paths.map((path) => ({ path, name: path, sheet })),
          parameters: loaded?.recipe.parameters,
          report,
        }),
      strict,
    );
  });
}
