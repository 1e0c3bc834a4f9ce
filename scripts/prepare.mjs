// npm runs this before it packs the package, which it also does to install it from git.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import path from 'node:path';
import { installDependencies } from './support/dependencies.mjs';
import { root, run } from './support/run.mjs';

installDependencies();
// Always afresh, so that nothing else in dist/ is packed.
run(root, process.execPath, 'scripts/build.mjs');
run(root, process.execPath, 'node_modules/typescript/bin/tsc');
if (isLastPassOverGitClone()) removeGlobalLink();

/** npm prepares its temporary clone twice, and sets this variable only the first time. */
function isLastPassOverGitClone() {
  return path.basename(root).startsWith('git-clone') && !process.env._PACOTE_NO_PREPARE_;
}

/**
 * In `npm install --global git+...`, the first pass inherits `--global` and links the clone into the global folder.
 * npm would unpack the package through that link, and then delete the clone. The link must give way to a folder.
 *
 * That pass also discards dependencies that npm is unpacking meanwhile. `bundleDependencies` in package.json prevents
 * it: npm unpacks a package with any bundled dependency before it starts on the others.
 */
function removeGlobalLink() {
  const { npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!prefix || !name) return;

  const link = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!existsSync(link) || realpathSync(link) !== realpathSync(root)) return;

  unlinkSync(link);
  mkdirSync(link);
}
