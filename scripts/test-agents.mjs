// Installs the real coding agents under test/agents, then drives them against a scripted model on loopback.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { installOnce, run } from './suite.mjs';

const root = path.join(import.meta.dirname, '..');
const suite = path.join(root, 'test', 'agents');

run(root, process.execPath, 'scripts/ready.mjs');
const lock = readFileSync(path.join(suite, 'package-lock.json'), 'utf8');
installOnce(path.join(suite, 'node_modules', '.installed-lock.json'), lock, installAgents);
run(root, process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--root', suite, ...process.argv.slice(2));

function installAgents() {
  // This keeps to the lock too. `npm ci` would refuse it, since it lacks opencode's builds for some platforms.
  run(suite, 'npm', 'install', '--no-save', '--ignore-scripts', '--no-audit', '--no-fund');
  // The only install scripts that are needed. They put the native programs in place, and download nothing.
  run(path.join(suite, 'node_modules', 'opencode-ai'), process.execPath, 'postinstall.mjs');
  run(path.join(suite, 'node_modules', '@anthropic-ai', 'claude-code'), process.execPath, 'install.cjs');
}
