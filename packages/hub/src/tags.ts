// @huggingface/hub lacks these routes.
import type { Dataset } from './dataset';
import { unlessItExists } from './refusal';

function apiUrl({ settings, repo }: Dataset, route: string): string {
  return `${settings.endpoint}/api/datasets/${repo}/${route}`;
}

export function listTags(dataset: Dataset): Promise<string[]> {
  return dataset.persist(async () => {
    const response = await dataset.request(apiUrl(dataset, 'refs'));
    const { tags } = (await response.json()) as { tags: { name: string }[] };
    return tags.map(({ name }) => name);
  });
}

/** An existing tag is left where it is, so the caller must look at what it names. */
export async function createTag(
  dataset: Dataset,
  params: { tag: string; commit: string },
): Promise<void> {
  const init = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ tag: params.tag }),
  };
  await dataset
    .persist(async () =>
      (await dataset.request(apiUrl(dataset, `tag/${params.commit}`), init)).text(),
    )
    .catch(unlessItExists);
}
