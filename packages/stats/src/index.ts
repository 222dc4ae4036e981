export { defaultRng, type Rng } from './default-rng';
export { mean } from './mean';
export { roundHalfEven } from './rounding';
