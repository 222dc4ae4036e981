export { formatHubAddress, type HubFile, isRepoName, parseHubAddress, resolveUrl } from './address';
export { explainRefusal, HubRefusal } from './refusal';
export { type Environment, type HubSettings, readHubSettings, requireToken } from './settings';
export { isSecure } from './secure-url';
export { frontMatterOf } from './front-matter';
export { MAX_WAIT_SECONDS, secondsToWait } from './retry-after';
