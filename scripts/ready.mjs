// Makes a checkout ready to run: installs the locked dependencies and builds, unless each is done already.
// A build deletes dist/ first, so suites can run side by side only because a current one is left alone.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { installOnce } from './suite.mjs';
import { installDependencies } from './support/dependencies.mjs';
import { root, run } from './support/run.mjs';

installDependencies();
installOnce(path.join(root, 'dist', '.inputs'), hashOfInputs(), () => run(root, process.execPath, 'scripts/build.mjs'));

function hashOfInputs() {
  const below = (folder) =>
    readdirSync(path.join(root, folder), { recursive: true }).map((name) => `${folder}/${name}`);
  const hash = createHash('sha256');

  for (const name of [
    'package.json',
    'package-lock.json',
    'tsconfig.json',
    ...below('src'),
    ...below('scripts'),
  ].sort()) {
    const file = path.join(root, name);
    // An editor's lock file can be a link to nothing.
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) hash.update(`\0${name}\0`).update(readFileSync(file));
  }
  return hash.digest('hex');
}
