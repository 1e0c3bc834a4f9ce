import fs from 'node:fs';
import path from 'node:path';

export const REPOSITORY_URL = 'https://github.example/acme/sum';

/**
 * Puts a stand-in for `gh` on the sandbox's PATH, and returns what it knows and has been asked. It reaches no network.
 * `issues` are `{ number, title, body }`. `failing` maps a command such as `pr create` to the message that it fails with.
 */
export function installGh(box, settings = {}) {
  const file = path.join(box.root, 'gh.json');
  const read = () => JSON.parse(fs.readFileSync(file, 'utf8'));
  const start = { url: REPOSITORY_URL, isLoggedIn: true, issues: [], pullRequests: [], failing: {}, calls: [] };
  fs.writeFileSync(file, JSON.stringify({ ...start, ...settings }));

  const program = path.join(import.meta.dirname, 'gh-program.js');
  const script = `#!/bin/sh\nexec '${process.execPath}' '${program}' '${file}' "$@"\n`;
  fs.writeFileSync(path.join(box.bin, 'gh'), script, { mode: 0o755 });
  return {
    set: (changes) => fs.writeFileSync(file, JSON.stringify({ ...read(), ...changes })),
    pullRequests: () => read().pullRequests,
    calls: () => read().calls,
  };
}

/** Adds a bare repository as a remote that has `main`. Returns a function that runs git in it. */
export function addRemote(box, name = 'origin', owner = 'acme') {
  const folder = path.join(box.root, owner, 'sum.git');
  box.git('init', '--quiet', '--bare', '--initial-branch=main', folder);
  box.git('remote', 'add', name, folder);
  box.git('push', '--quiet', '--set-upstream', name, 'main');
  return (...args) => box.git('--git-dir', folder, ...args);
}
