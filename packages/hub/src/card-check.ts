import { RunError } from '@benchmint/errors';
import type { Dataset } from './dataset';
import { HubRefusal } from './refusal';

/** Asks before anything is created or uploaded: only the Hub knows which licence ids it takes. */
export async function requireAcceptedCard(dataset: Dataset, card: string): Promise<void> {
  const init = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ content: card, repoType: 'dataset' }),
  };
  await dataset
    .persist(async () =>
      (await dataset.request(`${dataset.settings.endpoint}/api/validate-yaml`, init)).text(),
    )
    .catch((error: unknown) => {
      if (!(error instanceof HubRefusal)) throw error;
      // Any other refusal says nothing of the card, which the commit checks again.
      if (error.status !== 400) return;
      throw new RunError(
        `The Hub would refuse the card, so nothing was written. ${error.message} Correct the recipe, and build again.`,
      );
    });
}
