import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

/** Finding and opening these libraries' files would take a quarter of a short command's time. */
const INLINED = ['ajv', 'commander', 'csv-stringify', 'fastest-levenshtein', 'papaparse'];

await rm('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { benchmint: 'packages/cli/src/main.ts' },
  outdir: 'dist',
  bundle: true,
  // Each command becomes a chunk, and loads only the libraries that it uses.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: Object.keys(manifest.dependencies).filter((name) => !INLINED.includes(name)),
  // Inlined CommonJS still needs `require` for Node's own modules.
  banner: {
    js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);",
  },
  define: { BENCHMINT_VERSION: JSON.stringify(manifest.version) },
  metafile: true,
  logLevel: 'warning',
});

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
);
const notices = await Promise.all([...new Set(folders)].sort().map(licenceOf));
await writeFile('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n'));

async function licenceOf(folder: string): Promise<string> {
  const file = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
  if (file === undefined)
    throw new Error(`${folder} has no licence file, so it cannot be inlined.`);
  return `== ${folder.replace(/.*node_modules\//, '')}\n\n${await readFile(`${folder}/${file}`, 'utf8')}`;
}
