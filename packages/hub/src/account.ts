import { RunError } from '@benchmint/errors';
import { createRepo, whoAmI } from '@huggingface/hub';
import type { Dataset } from './dataset';
import { unlessItExists } from './refusal';
import { requireToken } from './settings';

/** Asked first, because other routes make a wrong token look like a missing repository. */
export async function requireWriteAccess(dataset: Dataset): Promise<void> {
  const { settings, client } = dataset;
  const accessToken = requireToken(settings);
  const { auth } = await dataset.persist(() => whoAmI({ ...client, accessToken }));
  if (auth.accessToken?.role !== 'read') return;
  throw new RunError(
    `The token in ${settings.tokenPlace} is read-only. Make one with write access at ${settings.endpoint}/settings/tokens.`,
  );
}

/** It is no failure if someone else, or an earlier try, got there first. */
export async function createDataset(dataset: Dataset, isPrivate: boolean): Promise<void> {
  const accessToken = requireToken(dataset.settings);
  await dataset
    .persist(() =>
      createRepo({ ...dataset.client, accessToken, visibility: isPrivate ? 'private' : 'public' }),
    )
    .catch(unlessItExists);
}
