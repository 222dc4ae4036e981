import { publishRelease } from '@benchmint/release/publish';
import { KINDS } from '../kinds';
import { type PullFlags, pullOptions } from '../pull-options';
import { counted, print, printJson } from '../terminal';

export async function run(
  dir: string,
  flags: PullFlags & { repo?: string; private?: boolean; dryRun?: boolean },
): Promise<void> {
  const result = await publishRelease({
    ...pullOptions(flags),
    dir,
    kinds: KINDS,
    repo: flags.repo,
    isPrivate: flags.private,
    dryRun: flags.dryRun,
  });
  const { status, repo, tag, url } = result;
  if (flags.json) {
    printJson(result);
  } else if (status === 'unchanged') {
    print(`${repo} already has these bytes as ${tag}; there is nothing to do.`);
  } else {
    print(
      status === 'dry-run'
        ? `Dry run; nothing was written. The plan for ${repo}:`
        : `Published ${repo} ${tag}: ${url}`,
    );
    if (result.createsRepo)
      print(`  create the repository, ${flags.private ? 'private' : 'public'}`);
    for (const { path, bytes, replaces } of result.uploads)
      print(
        `  upload ${path} (${counted(bytes, 'byte')}${replaces ? ', replacing the one there' : ''})`,
      );
    for (const path of result.deletions) print(`  delete ${path}`);
    print(`  tag ${tag}`);
  }
}
