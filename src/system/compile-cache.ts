import fs from 'node:fs';
import module from 'node:module';
import { homePath } from './home.ts';

/*
 * Turns on Node's compile cache (Node 22.8 and later) for the modules that are imported after this one. It sets no
 * environment variable, so workers and checks do not inherit it.
 *
 * The cache holds code that agentctl runs, so it is kept in the private home. Node's default, the temporary folder, is
 * open to a sandboxed worker. Until there is a ledger there is no cache, so that `--version` creates no home.
 */
const { enableCompileCache }: typeof module & { enableCompileCache?(folder: string): void } = module;

try {
  if (enableCompileCache && fs.existsSync(homePath('ledger.sqlite'))) enableCompileCache(homePath('compile-cache'));
} catch {
  // The home cannot be named, as when the current folder is gone. The command reports that if it needs the home.
}
