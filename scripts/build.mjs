import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { build, transform } from 'esbuild';
import { buildPage } from './support/build-page.mjs';
import { bytecodeOf } from './support/bytecode.mjs';
import { bundledLicences } from './support/licences.mjs';
import { root } from './support/run.mjs';
import { leaveOutUnused } from './support/unused.mjs';

process.chdir(root);
rmSync('dist', { recursive: true, force: true });

const common = {
  absWorkingDir: root,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
  plugins: [leaveOutUnused],
};

// The library is ordinary modules. Its bundled CommonJS dependencies call require() for Node's own.
await build({
  ...common,
  entryPoints: ['src/index.ts'],
  outdir: 'dist',
  chunkNames: 'library/[name]-[hash]',
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module';\nconst require = __createRequire(import.meta.url);",
  },
});

const PROGRAMS = {
  cli: 'src/cli/main.ts',
  hook: 'src/hooks/entry.ts',
  runner: 'src/runs/entries/runner.ts',
  guardian: 'src/runs/entries/guardian.ts',
};
const inputs = await Promise.all([...Object.entries(PROGRAMS).map(buildProgram), buildPage()]);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', bundledLicences({ inputs: Object.assign({}, ...inputs) }));

/**
 * A program is split so that each command loads only its own code. esbuild splits only modules, and Node keeps no
 * bytecode for those, so each part is then turned into a function for bin/load.js. Returns the files that went in.
 */
async function buildProgram([name, entry]) {
  const { metafile, outputFiles } = await build({
    ...common,
    entryPoints: { main: entry },
    outdir: `dist/${name}`,
    outExtension: { '.js': '.cjs' },
    define: { 'import.meta.filename': '__filename' },
    metafile: true,
    write: false,
  });

  mkdirSync(`dist/${name}`);
  for (const { path, text } of outputFiles) {
    const { code: converted } = await transform(text, {
      format: 'cjs',
      supported: { 'dynamic-import': false },
      banner: "(function (module, exports, require, __filename) {'use strict';",
      footer: '})',
    });
    // esbuild would copy every property of a built-in module, for each part that imports it.
    const code = converted.replace(
      /__toESM\((require\("(?:node:)?[a-z_/]+"\))(?:, 1)?\)/g,
      'Object.create($1, { default: { value: $1 } })',
    );
    writeFileSync(path, code);
    // Bytecode is larger than its source, and a recovery is in no hurry.
    if (name !== 'guardian') writeFileSync(`${path}.bin`, bytecodeOf(code, relative(root, path)));
  }
  return metafile.inputs;
}
