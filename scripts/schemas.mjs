// Writes the published JSON Schemas from the zod schemas in the source.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { root } from './support/run.mjs';

// Node 20 cannot import TypeScript.
const outfile = path.join(root, 'node_modules', '.cache', 'agentctl', 'schemas.mjs');
const contents = `
  export { configJsonSchema as config } from './src/config/schema.ts';
  export { contractJsonSchema as contract } from './src/contract/schema.ts';
  export { resultJsonSchema as result } from './src/evidence/result.ts';
`;
await build({ stdin: { contents, resolveDir: root }, outfile, bundle: true, packages: 'external', format: 'esm' });

for (const [name, generate] of Object.entries(await import(pathToFileURL(outfile)))) {
  const file = `schemas/${name}.schema.json`;
  writeFileSync(path.join(root, file), `${JSON.stringify(generate(), null, 2)}\n`);
  console.log(`Wrote ${file}`);
}
