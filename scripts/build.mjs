import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { bundledLicences } from './support/licences.mjs';
import { root } from './support/run.mjs';

process.chdir(root);
rmSync('dist', { recursive: true, force: true });

const common = {
  absWorkingDir: root,
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
};

// A hook runs before every tool call, so it is one small file. What it loads only at times joins the split bundle.
const lazyParts = {};
const leaveLazyParts = {
  name: 'leave-lazy-parts',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\./ }, ({ kind, path: file, resolveDir }) => {
      if (kind !== 'dynamic-import') return undefined;

      const source = path.resolve(resolveDir, file);
      const name = `lazy/${path.relative('src', source).replace(/\.ts$/, '').replaceAll(path.sep, '-')}`;
      lazyParts[name] = source;
      return { path: `./${name}.js`, external: true };
    }),
};
await build({ ...common, entryPoints: ['src/hooks/entry.ts'], outfile: 'dist/hook.js', plugins: [leaveLazyParts] });

const { metafile } = await build({
  ...common,
  entryPoints: {
    cli: 'src/cli/main.ts',
    ...lazyParts,
    index: 'src/index.ts',
    runner: 'src/runs/entries/runner.ts',
    guardian: 'src/runs/entries/guardian.ts',
  },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
  // Bundled CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module';\nconst require = __createRequire(import.meta.url);",
  },
  metafile: true,
});

writeFileSync('dist/THIRD-PARTY-LICENSES.txt', bundledLicences(metafile));
