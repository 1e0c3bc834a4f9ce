import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { removeIfNothingIsLost } from '../../src/checkout/keep-work.ts';
import { openCheckout } from '../../src/checkout/open.ts';
import { NO_PROVISIONS } from '../../src/checkout/provision.ts';
import { takeSnapshot } from '../../src/snapshot/take.ts';
import { sandbox } from '../support/sandbox.js';

function project() {
  const box = sandbox();
  fs.mkdirSync(box.home);
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  box.write('notes.txt', 'committed');
  box.write('.gitignore', '*.local\n');
  box.commit();
  box.write('settings.local', 'ignored');
  return box;
}

afterEach(() => {
  vi.unstubAllEnvs();
});

const gitIn = (box) => ({ cwd: box.repo, timeoutSeconds: 60 });
const read = (root, file) => fs.readFileSync(path.join(root, file), 'utf8');
const has = (root, file) => fs.existsSync(path.join(root, file));
const write = (root, file, text) => fs.writeFileSync(path.join(root, file), text);

async function worktreeIn(box) {
  const worktree = openCheckout({
    kind: 'worktree',
    folder: path.join(box.home, 'worktrees', 'one'),
    repository: box.repo,
  });
  box.git('branch', 'task');
  await worktree.createFromBranch('task', gitIn(box), NO_PROVISIONS);
  return worktree;
}

/** Each gives the workspace of a run, and the folder in which that run happens. */
const inCopy = (box) => ({ workspace: box.repo, folder: path.join(box.home, 'copies', 'one') });
const FOLDERS = {
  shared: (box) => ({ workspace: box.repo, folder: box.repo }),
  worktree: (box) => worktreeIn(box).then(({ root }) => ({ workspace: root, folder: root })),
  'read-only': inCopy,
};

describe.each([
  { kind: 'shared', isWorkspace: true, warnings: [], hasIgnored: true },
  { kind: 'worktree', isWorkspace: true, warnings: [], hasIgnored: false },
  { kind: 'read-only', isWorkspace: false, warnings: ['MIRROR_EDITS_DISCARDED'], hasIgnored: false },
])('a $kind checkout', ({ kind, isWorkspace, warnings, hasIgnored }) => {
  async function filled() {
    const box = project();
    const { workspace, folder } = await FOLDERS[kind](box);
    write(workspace, 'draft.txt', 'uncommitted');

    const checkout = openCheckout({ kind, folder, repository: box.repo });
    checkout.fill(await takeSnapshot(workspace, []));
    return { box, workspace, checkout };
  }

  test("has the workspace's files, and leads git to no other repository", async () => {
    const { box, workspace, checkout } = await filled();
    expect([read(checkout.root, 'notes.txt'), read(checkout.root, 'draft.txt')]).toEqual(['committed', 'uncommitted']);
    expect(has(checkout.root, 'settings.local')).toBe(hasIgnored);
    expect(checkout.warnings()).toEqual([]);

    box.git('init', '--quiet', box.home);
    const env = { ...box.env, ...checkout.environment(box.env) };
    const { stdout } = spawnSync('git', ['rev-parse', '--show-toplevel'], {
      cwd: checkout.root,
      env,
      encoding: 'utf8',
    });
    expect(stdout.trim()).toBe(isWorkspace ? workspace : '');
  });

  test('keeps edits only if they reach the workspace', async () => {
    const { workspace, checkout } = await filled();
    write(checkout.root, 'notes.txt', 'edited');
    write(checkout.root, 'new.txt', 'new');
    expect(checkout.isWorkspace).toBe(isWorkspace);
    expect(checkout.warnings().map(({ code }) => code)).toEqual(warnings);

    checkout.discardEdits();
    for (const root of [workspace, checkout.root]) {
      expect(read(root, 'notes.txt')).toBe(isWorkspace ? 'edited' : 'committed');
      expect(has(root, 'new.txt')).toBe(isWorkspace);
    }
  });

  test('can be removed by another process, and again, without harm to the workspace', async () => {
    const { workspace, checkout } = await filled();
    expect(openCheckout({ kind, folder: checkout.root }).close()).toEqual([]);
    expect(fs.existsSync(checkout.root)).toBe(isWorkspace);
    expect(checkout.close()).toEqual([]);
    expect(read(workspace, 'draft.txt')).toBe('uncommitted');
  });
});

test('only one run at a time gets the folder in which a conversation began', () => {
  const { home } = project();
  const preferredFolder = path.join(home, 'copies', 'first');
  const open = (name) => openCheckout({ kind: 'read-only', folder: path.join(home, 'copies', name), preferredFolder });

  const second = open('second');
  expect([second.root, open('third').root]).toEqual([preferredFolder, path.join(home, 'copies', 'third')]);
  second.close();
  expect(open('fourth').root).toBe(preferredFolder);
});

test('a worktree at a commit has nothing from an earlier use, and leaves no record in git', async () => {
  const box = project();
  const checkout = openCheckout({
    kind: 'worktree',
    folder: path.join(box.home, 'worktrees', 'landing'),
    repository: box.repo,
  });
  box.write('notes.txt', 'uncommitted');

  await checkout.createFromCommit(box.git('rev-parse', 'HEAD'), gitIn(box), NO_PROVISIONS);
  write(checkout.root, 'leftover.local', 'from a check');
  const provisions = { ...NO_PROVISIONS, copy: ['*.local', 'notes.txt', 'absent'] };
  const result = await checkout.createFromCommit(box.git('rev-parse', 'HEAD'), gitIn(box), provisions);
  expect(has(checkout.root, 'leftover.local')).toBe(false);

  expect(result).toEqual({ copied: ['settings.local'], unmatched: ['absent'] });
  expect(read(checkout.root, 'notes.txt')).toBe('committed');

  await checkout.remove(0);
  expect(fs.existsSync(checkout.root)).toBe(false);
  expect(box.git('worktree', 'list')).not.toContain(checkout.root);
});

test('a worktree stays while it holds an edit, and its ignored files outlive it', async () => {
  const box = project();
  const checkout = await worktreeIn(box);
  const keptFolder = path.join(box.home, 'kept');
  const worktree = { checkout, copied: [], runs: [], owner: { id: 'one', label: 'one' }, keptFolder };
  const remove = () => removeIfNothingIsLost(worktree, { mergedInto: 'task', on: 'task' }, 0);
  write(checkout.root, 'mine.local', 'by hand');
  write(checkout.root, 'notes.txt', 'edited');

  expect(await remove()).toMatchObject({ isGone: false, warnings: [{ code: 'WORKTREE_KEPT' }] });
  expect(read(checkout.root, 'notes.txt')).toBe('edited');

  write(checkout.root, 'notes.txt', 'committed');
  expect(await remove()).toMatchObject({ isGone: true, warnings: [{ code: 'FILES_KEPT' }] });
  expect(fs.existsSync(checkout.root)).toBe(false);
  expect(read(path.join(keptFolder, fs.readdirSync(keptFolder)[0]), 'mine.local')).toBe('by hand');
});
