import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ROOT } from './files';

export const DATA = resolve(process.env.BENCHMINT_TEST_DATA ?? join(ROOT, '../shared/data'));

const present = existsSync(join(DATA, 'verify-or-trust'));
if (!present && process.env.BENCHMINT_REQUIRE_DATA) throw new Error(`${DATA} is absent.`);

export const describeWithData = present ? describe : describe.skip;
