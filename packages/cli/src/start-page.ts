import { type Kind, type Reporter, validateRelease } from '@benchmint/release';
import { type ReleaseFolder, requireManifest } from '@benchmint/release/report';
import { createFindingLog, type Page, renderPage, watchKinds } from '@benchmint/report';
import { KIND_REPORTS } from './kind-reports';
import { KINDS } from './kinds';
import { type PagePlace, refuseBadPlace } from './page-place';
import { writeOutput } from './write-output';

declare const BENCHMINT_VERSION: string;

export interface PageDraft {
  /** The kinds to check with, so that the page gets their figures. */
  kinds: Kind[];
  /** A reporter that tells both the page and the one given. */
  copying(report?: Reporter): Reporter;
  /** Validates a release for the page, and gives its manifest if that can be read at all. */
  validate(folder: ReleaseFolder, report?: Reporter): Promise<Page['manifest']>;
  write(page: Omit<Page, 'log' | 'checks' | 'figures' | 'version'>): Promise<void>;
}

/** Refuses a bad place at once, before any time goes into the checks. */
export async function startPage(place: PagePlace): Promise<PageDraft> {
  await refuseBadPlace(place);
  const log = createFindingLog();
  const watched = watchKinds(KINDS, async ({ name }) => (await KIND_REPORTS[name]?.())?.report);
  const { kinds, checks } = watched;
  const copying = (report?: Reporter): Reporter => ({
    add(finding) {
      log.add(finding);
      report?.add(finding);
    },
    skip(skipped) {
      log.skip(skipped);
      report?.skip(skipped);
    },
    measure(measurement) {
      log.measure(measurement);
      report?.measure?.(measurement);
    },
  });
  return {
    kinds,
    copying,
    validate: async (folder, report) =>
      (await validateRelease({ folder, kinds, report: copying(report) })) ??
      requireManifest(folder).catch(() => undefined),
    async write(page) {
      const flagged = [...log.groups.values()].flatMap(({ firsts }) => [...firsts.values()]);
      const figures = watched.figures(flagged);
      const text = await renderPage({ ...page, log, checks, figures, version: BENCHMINT_VERSION });
      await writeOutput(place.path, [text]);
    },
  };
}
