import { isRepoName } from '../address';
import { type Access, type Exchange, type HubOptions, Refusal } from './exchange';
import type { Commit, Repo } from './store';

export function accessOf(
  authorization: string | undefined,
  { writeTokens = [], readTokens = [] }: HubOptions,
): Access {
  if (authorization === undefined) return 'none';
  const token = authorization.replace(/^Bearer /, '');
  const isOpen = writeTokens.length + readTokens.length === 0;
  if (isOpen ? token.startsWith('hf_') : writeTokens.includes(token)) return 'write';
  if (readTokens.includes(token)) return 'read';
  throw new Refusal(401, 'Invalid credentials in Authorization header');
}

export function requireWriter({ access }: Exchange): void {
  if (access === 'none') throw new Refusal(401, 'Invalid username or password.');
  if (access === 'read') throw new Refusal(403, 'This token may only read');
}

/** The repository in the address. A gate hides its files from all but writers, and no listing. */
export function findRepo(exchange: Exchange, need: 'list' | 'download' | 'write'): Repo {
  const { params, access, store } = exchange;
  const { type = 'model', repo: name = '' } = params;
  const repo = isRepoName(name) ? store.load(type, name) : undefined;
  const anonymous = access === 'none';
  if (!repo || (repo.private && anonymous))
    throw new Refusal(anonymous ? 401 : 404, 'Repository not found', 'RepoNotFound');
  if (need === 'download' && repo.gated && access !== 'write') {
    throw new Refusal(
      anonymous ? 401 : 403,
      'Access to this repository is restricted',
      'GatedRepo',
    );
  }
  if (need === 'write') requireWriter(exchange);
  return repo;
}

export function findCommit(repo: Repo, { params: { revision = 'main' } }: Exchange): Commit {
  const id = repo.tags.find(({ name }) => name === revision)?.commit ?? revision;
  const commit = ['main', 'HEAD'].includes(revision)
    ? repo.commits[0]
    : repo.commits.find((candidate) => candidate.id === id);
  if (!commit) throw new Refusal(404, 'Revision not found', 'RevisionNotFound');
  return commit;
}
