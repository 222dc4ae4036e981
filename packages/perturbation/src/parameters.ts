import { type PerturbationParameters, perturbationParametersSchema } from '@benchmint/schemas';

type Filled<Section extends keyof PerturbationParameters> = Required<
  NonNullable<PerturbationParameters[Section]>
>;

export type Thresholds = Filled<'thresholds'>;
export type PanelSettings = Filled<'panels'>;

/** A recipe's parameters, once the schema has filled in its defaults. */
export interface Parameters extends Pick<PerturbationParameters, 'substrates'> {
  thresholds: Thresholds;
  panels: PanelSettings;
  baselines: Filled<'baselines'>;
}

function defaultsOf<Section extends Exclude<keyof Parameters, 'substrates'>>(
  section: Section,
): Parameters[Section] {
  const fields = Object.entries<{ default: number }>(
    perturbationParametersSchema.properties[section].properties,
  );
  return Object.fromEntries(
    fields.map(([name, field]) => [name, field.default]),
  ) as Parameters[Section];
}

/** The published benchmark's settings. */
export const DEFAULTS: Omit<Parameters, 'substrates'> = {
  thresholds: defaultsOf('thresholds'),
  panels: defaultsOf('panels'),
  baselines: defaultsOf('baselines'),
};
