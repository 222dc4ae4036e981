import { mergeParts } from '@benchmint/perturbation/measure';
import { printMeasured } from '../print-measured';
import { progress } from '../progress-bars';
import { refuseToOverwrite } from '../write-output';

export async function run(
  paths: string[],
  flags: { out: string; threads?: number; json?: boolean },
): Promise<void> {
  await refuseToOverwrite(paths, flags.out);
  printMeasured(await mergeParts({ ...flags, paths, progress }), flags);
}
