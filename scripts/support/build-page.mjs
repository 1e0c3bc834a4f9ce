import { build } from 'esbuild';
import { root } from './run.mjs';

/** Bundles the board's page for the browser. Returns the files that went into it, for their licences. */
export async function buildPage() {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: { page: 'src/board/page/main.tsx', style: 'src/board/page/styles/index.css' },
    outdir: 'dist/board',
    bundle: true,
    format: 'esm',
    target: ['chrome111', 'firefox115', 'safari16.4'],
    minify: true,
    logLevel: 'warning',
    metafile: true,
  });
  return metafile.inputs;
}
