import { openRelease, validateRelease } from '@benchmint/release';
import { setFlagsFromString } from 'node:v8';
import { describeRelease } from '../describe-release';
import { KINDS } from '../kinds';
import { printFindings, type ReportFlags } from '../print-findings';
import { type PullFlags, pullOptions } from '../pull-options';

export async function run(address: string, flags: ReportFlags & PullFlags): Promise<void> {
  // V8 lets garbage pile up in proportion to the machine's memory; on a large table that is 35 MB.
  setFlagsFromString('--heap-growing-percent=10');
  const folder = await openRelease(address, pullOptions(flags));
  await printFindings(flags, async (report) => {
    const manifest = await validateRelease({ folder, kinds: KINDS, report });
    return manifest ? describeRelease(manifest) : folder.name;
  });
}
