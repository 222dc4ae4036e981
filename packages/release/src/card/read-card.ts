import { messageOf } from '@benchmint/errors';
import { type CardMetadata, cardMetadataSchema } from '@benchmint/schemas';
import { compileSchema } from '@benchmint/tables';
import { parse } from 'yaml';

const FRONT_MATTER = /^\ufeff?\s*---[ \t]*\r?\n([\s\S]*?)\r?\n---[ \t]*(\r?\n|$)/;

export type CardConfig = NonNullable<CardMetadata['configs']>[number];

/** A card's YAML, or why the Hub's loader could not use it. */
export function readCardMetadata(card: string): CardMetadata | { problem: string } {
  const yaml = FRONT_MATTER.exec(card)?.[1];
  if (yaml === undefined) return { problem: 'it does not start with YAML between two "---" lines' };
  let value: unknown;
  try {
    value = parse(yaml, { version: '1.1', logLevel: 'error', prettyErrors: false });
  } catch (error) {
    return { problem: `its YAML is not valid: ${messageOf(error)}` };
  }
  const problem = compileSchema(cardMetadataSchema)(value)[0]?.message;
  if (problem !== undefined) return { problem };
  const { license, configs, dataset_info } = value as CardMetadata;
  return { license, configs, dataset_info };
}

/** The globs of a config, in any of the three ways that the Hub lets a card write them. */
export function globsOf({ data_files }: CardConfig): string[] {
  return [data_files].flat().flatMap((item) => (typeof item === 'string' ? item : item.path));
}
