import type { Manifest, Recipe } from '@benchmint/schemas';
import { stringify } from 'yaml';
import { type Kind, roleOf } from '../kind';
import { featuresOf } from './hub-features';

export const SPLIT = 'train';

const SIZE_STEPS = ['1K', '10K', '100K', '1M', '10M', '100M', '1B', '10B', '100B', '1T'];

/** The YAML at the top of a card, which tells the Hub's loader how to read each config. */
export function renderFrontMatter(
  manifest: Manifest,
  kind: Kind,
  { title, license_name, license_link }: Recipe,
): string {
  const tables = manifest.files.flatMap(({ config, path, role, rows = 0 }) =>
    config === undefined
      ? []
      : { config, path, rows, features: featuresOf(roleOf(kind, role)?.schema ?? {}) },
  );
  const simulated = manifest.sources.some((source) => source.simulated);
  const metadata = {
    pretty_name: title,
    license: manifest.license,
    license_name,
    license_link,
    tags: [...kind.tags, ...(simulated ? ['synthetic'] : [])],
    size_categories: [sizeCategory(tables.reduce((total, { rows }) => total + rows, 0))],
    configs: tables.map(({ config, path, features }, index) => ({
      config_name: config,
      ...(index === 0 && { default: true }),
      data_files: [{ split: SPLIT, path }],
      // Without these, the CSV loader reads the gene NA as missing and 007 as 7.
      ...(path.endsWith('.csv') && { keep_default_na: false, na_values: [''] }),
      features,
    })),
    dataset_info: tables.map(({ config, rows, features }) => ({
      config_name: config,
      features,
      splits: [{ name: SPLIT, num_examples: rows }],
    })),
  };
  // The Hub's Python client reads YAML 1.1, where a bare `no` is false.
  const yaml = stringify(metadata, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false });
  return `---\n${yaml}---`;
}

function sizeCategory(rows: number): string {
  const step = SIZE_STEPS.findIndex((_, index) => rows < 1000 * 10 ** index);
  if (step === -1) return 'n>1T';
  return [SIZE_STEPS[step - 1] ?? [], 'n', SIZE_STEPS[step]].flat().join('<');
}
