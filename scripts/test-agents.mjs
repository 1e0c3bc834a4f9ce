// Installs the real coding agents under test/agents, then drives them against a scripted model on loopback.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const root = path.join(import.meta.dirname, '..');
const suite = path.join(root, 'test', 'agents');

run(root, process.execPath, 'scripts/ready.mjs');
installAgents();
run(root, process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--root', suite, ...process.argv.slice(2));

function installAgents() {
  const lock = readFileSync(path.join(suite, 'package-lock.json'), 'utf8');
  const installedLock = path.join(suite, 'node_modules', '.installed-lock.json');
  if (existsSync(installedLock) && readFileSync(installedLock, 'utf8') === lock) return;

  // This keeps to the lock too. `npm ci` would refuse it, since it lacks opencode's builds for some platforms.
  run(suite, 'npm', 'install', '--no-save', '--ignore-scripts', '--no-audit', '--no-fund');
  // The only install scripts that are needed. They put the native programs in place, and download nothing.
  run(path.join(suite, 'node_modules', 'opencode-ai'), process.execPath, 'postinstall.mjs');
  run(path.join(suite, 'node_modules', '@anthropic-ai', 'claude-code'), process.execPath, 'install.cjs');
  writeFileSync(installedLock, lock);
}

function run(cwd, program, ...args) {
  const shell = program === 'npm' && process.platform === 'win32';
  const { status, error } = spawnSync(program, args, { cwd, shell, stdio: 'inherit' });
  if (status === 0) return;

  console.error(`\`${[path.basename(program), ...args].join(' ')}\` failed in ${cwd}. ${error?.message ?? ''}`);
  process.exit(status ?? 1);
}
