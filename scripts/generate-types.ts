import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { compileFromFile } from 'json-schema-to-typescript';

const SUFFIX = '.schema.json';

await mkdir('schemas/generated', { recursive: true });
for (const file of (await readdir('schemas')).filter((name) => name.endsWith(SUFFIX))) {
  const types = await compileFromFile(`schemas/${file}`, {
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
    format: false,
  });
  await writeFile(`schemas/generated/${file.slice(0, -SUFFIX.length)}.ts`, types);
}
