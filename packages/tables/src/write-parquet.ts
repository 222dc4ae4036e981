import { ByteWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import type { Column } from './columns';
import type { Values } from './table';

export const ROWS_PER_GROUP = 50_000;

const PARQUET_TYPES = {
  string: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  number: { type: 'DOUBLE' },
  integer: { type: 'INT64' },
  boolean: { type: 'BOOLEAN' },
} as const;

/** One row group for each batch. The library's own Snappy gives the same bytes everywhere. */
export async function* parquetChunks(
  batches: AsyncIterable<object[]>,
  columns: readonly Column[],
): AsyncGenerator<Uint8Array> {
  const fields = columns.map(({ name, type }): SchemaElement => {
    if (type === 'nested')
      throw new TypeError(`The column ${name} is nested, so it has no Parquet type.`);
    return { name, repetition_type: 'OPTIONAL', ...PARQUET_TYPES[type] };
  });
  const writer = new ByteWriter();
  const parquet = new ParquetWriter({
    writer,
    schema: [{ name: 'root', num_children: fields.length }, ...fields],
  });
  const take = (): Uint8Array => {
    const bytes = writer.getBytes().slice();
    writer.index = 0;
    return bytes;
  };

  for await (const rows of batches) {
    const columnData = columns.map(({ name, type }) => ({
      name,
      data: rows.map((row) => {
        const value = (row as Values)[name] ?? null;
        return type === 'integer' && typeof value === 'number' ? BigInt(value) : value;
      }),
    }));
    await parquet.write({ columnData, rowGroupSize: ROWS_PER_GROUP });
    yield take();
  }
  await parquet.finish();
  yield take();
}
