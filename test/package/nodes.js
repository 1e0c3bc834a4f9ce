import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { ROOT } from '../support/sandbox.js';
import { npm } from './support.js';

const { engines } = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
const [, major, minor = 0, patch = 0] = /^>=(\d+)(?:\.(\d+))?(?:\.(\d+))?$/.exec(engines.node);

const OLDEST_NODE = `${major}.${minor}.${patch}`;
export const NODE_VERSIONS = [OLDEST_NODE, '22', '24'];

/** The path of that Node: one anywhere on PATH, or else one that is installed under `node_modules/.cache`. */
export async function findNode(version) {
  const folder = path.join(ROOT, 'node_modules/.cache/agentctl', `node-${version}`);
  const installed = [path.join(folder, 'bin/node'), path.join(folder, 'node_modules/node/bin/node')];

  const found = await firstWithVersion([...(await which('node', { all: true })), ...installed], version);
  if (found !== undefined) return found;

  fs.rmSync(folder, { recursive: true, force: true });
  // conda-forge has every major version, but not every release.
  const install = version === OLDEST_NODE ? installFromNpm : installFromCondaForge;
  const failure = await install(version, folder).catch((error) => error.message);

  const node = await firstWithVersion(installed, version);
  if (node !== undefined) return node;
  throw new Error(
    `Node ${version} could not be installed. ${failure ?? ''}\n` +
      `Install it yourself, for instance with \`nvm install ${version}\`, and add its folder to the end of PATH.`,
  );
}

async function firstWithVersion(programs, version) {
  for (const program of programs) {
    const { stdout } = await execa(program, ['--version'], { reject: false });
    if (`${stdout}.`.startsWith(`v${version}.`)) return program;
  }
}

async function installFromCondaForge(version, folder) {
  if ((await which('micromamba', { nothrow: true })) === null) throw new Error('There is no micromamba on PATH.');

  const source = ['--override-channels', '--channel', 'conda-forge', `nodejs=${version}`];
  await execa('micromamba', ['create', '--yes', '--quiet', '--prefix', folder, ...source]);
}

async function installFromNpm(version, folder) {
  fs.mkdirSync(folder, { recursive: true });
  // The package's install script fetches the build for this platform, from the same registry.
  fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ private: true, allowScripts: { node: true } }));
  await npm(folder, 'install', '--ignore-scripts=false', `node@${version}`);
}
