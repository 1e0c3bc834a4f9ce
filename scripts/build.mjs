import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { buildPage } from './support/build-page.mjs';
import { bundledLicences } from './support/licences.mjs';
import { root } from './support/run.mjs';
import { leaveOutServers, leaveOutUnused } from './support/unused.mjs';

process.chdir(root);
rmSync('dist', { recursive: true, force: true });

/** These are split, so that each command loads only its own code. */
const SPLIT = {
  index: 'src/index.ts',
  cli: 'src/cli/main.ts',
  hook: 'src/hooks/entry.ts',
  guardian: 'src/runs/entries/guardian.ts',
  apply: 'src/runs/entries/apply.ts',
  'compile-cache': 'src/system/compile-cache.ts',
};
/** These need most of their code, and Node loads one file far sooner than a hundred. */
const WHOLE = {
  runner: 'src/runs/entries/runner.ts',
  'cli-whole': 'src/cli/main.ts',
  'sandbox-supervisor': 'src/sandbox/supervisor.ts',
};

const inputs = await Promise.all([buildModules(SPLIT, true), buildModules(WHOLE, false), buildPage()]);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', bundledLicences({ inputs: Object.assign({}, ...inputs) }));

/** Returns the files that went in. */
async function buildModules(entryPoints, splitting) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints,
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    // Bundled CommonJS dependencies call require() for Node's own modules.
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module';\nconst require = __createRequire(import.meta.url);",
    },
    plugins: splitting ? [leaveOutUnused] : [leaveOutUnused, leaveOutServers],
    logLevel: 'warning',
    metafile: true,
  });
  return metafile.inputs;
}
