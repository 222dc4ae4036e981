import { validateRelease } from '@benchmint/release';
import { describeRelease } from '../describe-release';
import { KINDS } from '../kinds';
import { printFindings, type ReportFlags } from '../print-findings';

export async function run(dir: string, flags: ReportFlags): Promise<void> {
  await printFindings(flags, async (report) => {
    const manifest = await validateRelease({ dir, kinds: KINDS, report });
    return manifest ? describeRelease(manifest) : dir;
  });
}
