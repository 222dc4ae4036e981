import { openRelease, validateRelease } from '@benchmint/release';
import { collectReport } from './collect-report';
import { explained } from './explained';
import { KINDS } from './kinds';
import { pullOptions } from './pull-options';
import type { Report } from './report';
import type { Settings } from './settings';

interface ValidateOptions extends Settings {
  /** Let warnings make `ok` false too. */
  strict?: boolean | undefined;
}

/** Checks a folder, or `hf://datasets/OWNER/NAME[@REV]`. A failed check does not reject: read `ok`. */
export async function validate(release: string, options: ValidateOptions = {}): Promise<Report> {
  return explained(async () => {
    const folder = await openRelease(release, pullOptions(options));
    return collectReport(
      (report) => validateRelease({ folder, kinds: KINDS, report }),
      options.strict,
    );
  });
}
