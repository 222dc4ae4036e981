export { createHubHandler, serveHub } from './serve';
export type { HubOptions } from './exchange';
