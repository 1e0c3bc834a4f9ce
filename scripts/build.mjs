import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { bundledLicences } from './support/licences.mjs';
import { root } from './support/run.mjs';

process.chdir(root);
rmSync('dist', { recursive: true, force: true });

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: {
    cli: 'src/cli/main.ts',
    index: 'src/index.ts',
    runner: 'src/runs/entries/runner.ts',
    guardian: 'src/runs/entries/guardian.ts',
  },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // Bundled CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module';\nconst require = __createRequire(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
});

writeFileSync('dist/THIRD-PARTY-LICENSES.txt', bundledLicences(metafile));
