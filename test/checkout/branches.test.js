import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { openCheckout } from '../../src/checkout/open.ts';
import { sandbox } from '../support/sandbox.js';

afterEach(() => {
  vi.unstubAllEnvs();
});

async function onBranch(prepare = () => {}) {
  const box = sandbox({ files: { 'config/app.json': 'committed', '.gitignore': 'node_modules/\n*.local\n' } });
  fs.mkdirSync(box.home);
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  box.git('branch', 'task');
  prepare(box);

  const root = path.join(box.home, 'worktrees', 'one');
  const worktree = openCheckout({ kind: 'worktree', folder: root, repository: box.repo });
  const provisions = { copy: ['config', 'absent'], withDependencies: true, unwatched: [] };
  const made = await worktree.createFromBranch('task', { cwd: box.repo, timeoutSeconds: 60 }, provisions);
  const commit = (folder, file) => {
    box.write(`${folder}/${file}`, file);
    box.git('-C', folder, 'add', file);
    box.git('-C', folder, 'commit', '--message', file);
    return box.git('-C', folder, 'rev-parse', 'HEAD');
  };
  return { box, root, worktree, made, commit };
}

test('a worktree on a branch has the committed files, the untracked copies and the dependencies', async () => {
  const { box, root, made } = await onBranch(({ repo }) => {
    fs.mkdirSync(`${repo}/node_modules/tool`, { recursive: true });
    for (const file of ['config/app.json', 'config/key.local', 'node_modules/tool/index.js'])
      fs.writeFileSync(`${repo}/${file}`, 'mine');
  });

  expect(made).toEqual({ copied: ['config/key.local'], unmatched: ['absent'] });
  const files = ['config/app.json', 'config/key.local', 'node_modules/tool/index.js'];
  expect(files.map((file) => box.read(`${root}/${file}`))).toEqual(['committed', 'mine', 'mine']);
  expect(box.git('-C', root, 'status', '--short', '--branch')).toBe('## task');
});

test("its branch moves with the user's in both directions, and no commit of either is overwritten", async () => {
  const { box, root, worktree, commit } = await onBranch();
  const tips = () => [box.repo, root].map((folder) => box.git('-C', folder, 'rev-parse', 'task'));

  const [first, onMain] = [commit(root, 'first'), commit(box.repo, 'on-main')];
  expect(await worktree.syncBranch('task')).toBe('synced');
  expect([...tips(), box.git('-C', root, 'rev-parse', 'main')]).toEqual([first, first, onMain]);

  box.git('switch', 'task');
  const mine = commit(box.repo, 'mine');
  await worktree.syncBranch('task');
  expect([...tips(), box.read(`${root}/mine`)]).toEqual([mine, mine, 'mine']);

  // A branch that the user has checked out stays where it is.
  const second = commit(root, 'second');
  expect(await worktree.syncBranch('task')).toBe('checked-out-by-user');
  expect(tips()).toEqual([mine, second]);

  const other = commit(box.repo, 'other');
  await expect(worktree.syncBranch('task')).rejects.toMatchObject({
    code: 'BRANCH_DIVERGED',
    hint: expect.stringContaining(`merge ${other}`),
  });
  expect(tips()).toEqual([other, second]);

  box.git('-C', root, 'merge', '--no-edit', other);
  box.git('switch', 'main');
  await worktree.syncBranch('task');
  expect(box.git('ls-tree', '--name-only', 'task')).toBe('.gitignore\nconfig\nfirst\nmine\nother\nsecond');
});

test("it has the user's settings and ignored hooks as they take effect, and no fewer filters than it began with", async () => {
  const { box, root, worktree } = await onBranch((user) => {
    user.write(`${user.user}/team.gitconfig`, '[user]\nsigningkey = team\n');
    user.git('config', '--global', 'include.path', `${user.user}/team.gitconfig`);
    fs.appendFileSync(user.env.GIT_CONFIG_GLOBAL ?? `${user.user}/.gitconfig`, '[user]\nsigningkey = mine\n');
    user.write('.husky/_/.gitignore', '*');
    user.write('.husky/_/pre-commit', 'exit 1');
    user.git('config', 'core.hooksPath', '.husky/_');
    user.write('.git/info/attributes', 'config/* filter=crypt\n');
    for (const name of ['crypt', 'unused']) user.git('config', `filter.${name}.clean`, 'cat');
  });
  expect(box.git('-C', root, 'config', 'user.signingkey')).toBe('mine');

  box.write(`${root}/.husky/_/pre-commit`, 'exit 0');
  box.git('config', '--unset', 'filter.unused.clean');
  await worktree.restoreSettings();
  expect(box.read(`${root}/.husky/_/pre-commit`)).toBe('exit 1');

  box.git('config', '--unset', 'filter.crypt.clean');
  await expect(worktree.restoreSettings()).rejects.toMatchObject({ code: 'FILTER_MISSING' });
  expect(box.git('-C', root, 'config', 'filter.crypt.clean')).toBe('cat');
});
