import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { root, run } from './run.mjs';

/** Installs what package-lock.json names, unless every package is already there at its locked version. */
export function installDependencies() {
  const { packages } = readJson('package-lock.json');
  if (Object.entries(packages).every(([folder, locked]) => folder === '' || isSatisfied(folder, locked))) return;

  console.error('Installing dependencies...');
  // Each flag overrides a setting inherited from an outer npm command, such as `npm install --global`.
  const here = ['--global=false', '--prefix', '.', '--include=dev', '--include=optional', '--dry-run=false'];
  run(root, 'npm', 'ci', ...here, '--ignore-scripts', '--no-audit', '--no-fund');
}

function isSatisfied(folder, locked) {
  const manifest = path.join(folder, 'package.json');
  // Optional packages are mostly builds for other platforms.
  if (!existsSync(path.join(root, manifest))) return locked.optional === true;
  return readJson(manifest).version === locked.version;
}

function readJson(file) {
  return JSON.parse(readFileSync(path.join(root, file), 'utf8'));
}
