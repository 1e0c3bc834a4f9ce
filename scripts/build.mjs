import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { buildPage } from './support/build-page.mjs';
import { bundledLicences } from './support/licences.mjs';
import { root } from './support/run.mjs';
import { leaveOutUnused } from './support/unused.mjs';

process.chdir(root);
rmSync('dist', { recursive: true, force: true });

const inputs = await Promise.all([buildModules(), buildPage()]);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', bundledLicences({ inputs: Object.assign({}, ...inputs) }));

/** Splits the programs and the library, so that each command loads only its own code. Returns the files that went in. */
async function buildModules() {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: {
      index: 'src/index.ts',
      cli: 'src/cli/main.ts',
      hook: 'src/hooks/entry.ts',
      runner: 'src/runs/entries/runner.ts',
      guardian: 'src/runs/entries/guardian.ts',
      apply: 'src/runs/entries/apply.ts',
      'compile-cache': 'src/system/compile-cache.ts',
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
    plugins: [leaveOutUnused],
    logLevel: 'warning',
    metafile: true,
  });
  return metafile.inputs;
}
