import { Ajv2020 } from 'ajv/dist/2020.js';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, ROOT } from '#testing';

// The product skips this for its own schemas, to start sooner.
test.each(readdirSync(join(ROOT, 'schemas')).filter((name) => name.endsWith('.schema.json')))(
  '%s is JSON Schema 2020-12, with no unknown keyword',
  (name) => {
    const ajv = new Ajv2020({ strict: true, allowUnionTypes: true });
    expect(() => ajv.compile(readJson(ROOT, 'schemas', name))).not.toThrow();
  },
);
