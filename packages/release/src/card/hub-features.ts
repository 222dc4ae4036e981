import { columnsOf, type Schema } from '@benchmint/tables';

export interface Feature {
  name: string;
  dtype: string;
}

const HUB_TYPES = { string: 'string', number: 'float64', integer: 'int64', boolean: 'bool' };

/** A flat table's columns, as the Hub's loader names their types. */
export function featuresOf(schema: Schema): Feature[] {
  return columnsOf(schema).map(({ name, type }) => {
    if (type === 'nested') throw new TypeError(`The column ${name} is nested, so it has no dtype.`);
    return { name, dtype: HUB_TYPES[type] };
  });
}
