// Installs the task lists' own tools under test/list-tools, then checks that they and agentctl agree.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { installOnce, run } from './suite.mjs';

const root = path.join(import.meta.dirname, '..');
const suite = path.join(root, 'test', 'list-tools');

install(suite);
// Its optional dependencies are coding agents. Backlog.md's are its own program, so the two are installed apart.
install(path.join(suite, 'task-master'), '--omit=optional');
run(root, process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--root', suite, ...process.argv.slice(2));

function install(folder, ...flags) {
  installOnce(
    path.join(folder, 'node_modules', '.installed-lock.json'),
    readFileSync(path.join(folder, 'package-lock.json'), 'utf8'),
    // This keeps to the lock too. `npm ci` would refuse it, since it lacks Backlog.md's builds for other platforms.
    () => run(folder, 'npm', 'install', '--no-save', '--ignore-scripts', '--no-audit', '--no-fund', ...flags),
  );
}
