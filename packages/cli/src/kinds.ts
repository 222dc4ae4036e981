import { perturbation } from '@benchmint/perturbation';
import type { Kind } from '@benchmint/release';

export const KINDS: readonly Kind[] = [perturbation];
