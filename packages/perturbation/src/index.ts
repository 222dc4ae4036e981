export { computeBaselines } from './baselines';
export { perturbation } from './kind';
export { panelsFromFile } from './panels-from-file';
export { readPanelOutcomes } from './read-panel-outcomes';
export { simulateSubstrate } from './template/simulate-substrate';
