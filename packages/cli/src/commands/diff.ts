import { describeDiff, diffReleases, openRelease } from '@benchmint/release';
import { KINDS } from '../kinds';
import { type PullFlags, pullOptions } from '../pull-options';
import { print, printJson } from '../terminal';

const ROWS_SHOWN = 5;

export async function run(older: string, newer: string, flags: PullFlags): Promise<void> {
  const options = pullOptions(flags);
  const diff = await diffReleases(
    await openRelease(older, options),
    await openRelease(newer, options),
    KINDS,
  );
  if (flags.json) printJson(diff);
  else print(describeDiff(diff, ROWS_SHOWN).join('\n'));
}
