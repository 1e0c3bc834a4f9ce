import fs from 'node:fs';
import { expect, test } from 'vitest';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';
import { codesOf } from '../../support/sandbox.js';

/* A task's worktree works as the user's checkout does, and nothing that happens in it reaches back. */

function script(box, file, text) {
  box.write(file, `#!/bin/sh\n${text}\n`);
  fs.chmodSync(box.path(file), 0o755);
}

test("the user's stash, settings and hooks stay as they are, and a stash of the worker's is kept", async () => {
  const box = pipelineBox({
    pipeline: { setup: 'echo "$PWD/gone" > "$(git rev-parse --git-path hooks)/pre-commit"' },
    work: `
      try { git('stash', 'pop'); } catch { signal('no-stash'); }
      write('README.md', 'An idea.'); git('stash');
      git('config', 'core.hooksPath', 'nowhere'); ${OWN_FILE}`,
  });
  box.hook('pre-commit', 'mkdir -p "$SIGNALS/scratch" && cd "$SIGNALS/scratch" && git init --quiet');
  box.write('src/sum.js', 'Half done.');
  box.git('stash');
  box.git('branch', 'agentctl');
  const usersState = () => ['config', 'hooks/pre-commit', 'logs/refs/stash'].map((file) => box.read(`.git/${file}`));
  const before = usersState();
  await box.add('a');

  expect(await box.go()).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
  expect(usersState()).toEqual(before);
  expect([box.has('../signals/no-stash'), box.has('../signals/scratch/.git')]).toEqual([true, true]);
  expect(box.git('diff', '--name-only', 'agentctl', 'main')).toBe('src/a.txt');

  const { branch, warnings } = await box.show('a');
  expect([branch.split('/')[0], codesOf(warnings)]).toEqual(['agentctl-2', ['COMMITS_KEPT']]);
  expect(box.git('show', `${warnings[0].message.split(' ').at(-1)}/stash-0:README.md`)).toBe('An idea.');
});

test('ignored hooks run, a filter finds its key, and the commit follows the log or the template', async () => {
  const box = pipelineBox({
    commit: false,
    files: { '.gitattributes': 'src/* filter=crypt\n', '.husky/_/.gitignore': '*\n', 'src/old.txt': 'old' },
  });
  box.write('.git/git-crypt/keys/default', 'KEY');
  const key = 'key=$(cat "$(git rev-parse --git-dir)/git-crypt/keys/default") &&';
  box.git('config', 'filter.crypt.clean', `${key} sed "s/^/$key:/"`);
  box.git('config', 'filter.crypt.smudge', `${key} sed "s/^$key://"`);
  box.git('config', 'filter.crypt.required', 'true');
  box.git('config', 'core.hooksPath', '.husky/_');
  script(box, '.husky/_/commit-msg', `exec sh -e "\${0%/*}/../commit-msg" "$@"`);
  box.write('.husky/commit-msg', 'grep -q "^fix: [a-z]" "$1"\ncat "$1" >> "$SIGNALS/messages"\n');
  box.git('add', '--all');
  box.git('commit', '--message', 'fix: start');
  const verify = ['grep -qx old src/old.txt', 'test -f src/a.txt'];
  await box.add(['a', { body: '# Add the letter\nDo it.\n', verify }]);
  box.git('branch', 'agentctl');

  expect(await box.go()).toMatchObject({ exit: 0 });
  expect([box.git('show', 'main:src/a.txt'), box.read('src/a.txt')]).toEqual(['KEY:a1', 'a1']);
  expect(box.read('../signals/messages')).toMatch(/^fix: add the letter\n\nFor task-\w+ \(Add the letter\)\.$/m);

  box.configure({ commitMessage: 'fix: task {task}' });
  await box.add('b');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.git('log', '-1', '--no-merges', '--format=%s')).toBe('fix: task b');
});

test('an editable environment tests the code of the task, and only its own work is committed', async () => {
  const build = 'mkdir -p build && echo $$ > build/CMakeCache.txt';
  const box = pipelineBox({
    files: { '.gitignore': 'node_modules/\nvenv/\n', 'src/value.txt': 'good' },
    work: `
      write('src/value.txt', round === 1 ? 'broken' : 'good too');
      write('build/CMakeCache.txt', 'the worker built');
      write('src/app/index.js', 'scaffolded');
      for (const command of ['init', 'add .', 'commit --allow-empty -m Initial']) git('-C', 'src/app', ...command.split(' '));
      if (round === 1) write(process.env.SIGNALS + '/../repo/notes.txt', 'stray');`,
  });
  box.write('notes.txt', 'Mine.');
  box.write('venv/pyvenv.cfg', '');
  box.write('venv/lib/site-packages/project.pth', `${box.path('src')}\n`);
  script(box, 'venv/bin/check', `grep good "$(cat ${box.path('venv/lib/site-packages/project.pth')})/value.txt"`);
  box.write('../packages/tool/index.js', '');
  fs.symlinkSync(box.path('../packages'), box.path('node_modules'));
  await box.add(['a', { verify: [build, 'test -f node_modules/tool/index.js && venv/bin/check'] }]);

  const { code, stderr } = await box.cli(['pipeline', 'run']);
  expect(code, stderr).toBe(0);
  expect(box.read('src/value.txt')).toBe('good too');
  expect(box.git('diff', '--name-only', 'main^', 'main')).toBe('src/app/index.js\nsrc/value.txt');
  expect(stderr.match(/warning CHANGED_OUTSIDE_WORKSPACE.*/g)).toEqual([expect.stringContaining('notes.txt')]);

  const { warnings } = await box.show('a');
  expect(codesOf(warnings)).toEqual(['CHANGED_OUTSIDE_WORKSPACE', 'NESTED_GIT_MOVED']);
  expect(box.has(`${/now in (\S+)\.$/.exec(warnings[1].message)[1]}/src/app/.git/HEAD`)).toBe(true);
  const left = ['worktrees', 'worktree-records', 'spares'].map((name) => fs.readdirSync(`${box.home}/${name}`).length);
  expect(left).toEqual([0, 0, 1]);
});

test('a check that cannot start costs no model call, and what the user then mends reaches the task', async () => {
  const box = pipelineBox({ files: { '.gitignore': 'node_modules/\n' }, config: { copy: ['local/*'] } });
  box.write('local/mode', 'wrong');
  const verify = ['node_modules/.bin/tool', 'grep -q right local/mode && test -f local/new && test -f src/a.txt'];
  await box.add(['a', { verify }]);

  expect(await box.go()).toMatchObject({
    exit: 3,
    attention: [{ kind: 'obstacle', reason: expect.stringMatching(/CHECK_SETUP.*\.bin\/tool/) }],
  });
  expect(box.hasRun('a', 'implementation', 1)).toBe(false);

  script(box, 'node_modules/.bin/tool', 'true');
  box.write('local/mode', 'right');
  box.write('local/new', '');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect([box.read('src/a.txt'), box.git('ls-files', 'local', 'node_modules')]).toEqual(['a1', '']);
});

test('a package that an earlier task has added is installed for a later one, and for the landing', async () => {
  const box = pipelineBox({
    files: { '.gitignore': 'node_modules/\n', 'package.json': '{ "dependencies": { "old": "1" } }' },
    work: `${OWN_FILE} if (task === 'a') write('package.json', '{ "dependencies": { "old": "1", "added": "1" } }');`,
  });
  box.write('node_modules/old/index.js', '');
  script(box, '../bin/npm', 'touch "$SIGNALS/install-$AGENTCTL_SLOT"; mkdir -p node_modules/added');
  const verify = ['test -d node_modules/old && test -d node_modules/added && test -f src/b.txt'];
  await box.add(['a', { scope: ['src', 'package.json'] }], ['b', { depends_on: ['a'], verify }]);

  expect(await box.go()).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
  expect([box.read('src/b.txt'), box.has('../signals/install-0')]).toEqual(['b1', true]);
  expect(fs.readdirSync(box.path('node_modules'))).toEqual(['old']);
});

test("a commit on the task's branch in the user's repository voids the approval, and lands with the task", async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  await box.add('a');
  await box.go();
  const { branch, worktree } = await box.show('a');
  box.git('switch', branch);
  box.write('src/a.txt', `${box.read('src/a.txt')} and mine`);
  box.commit();
  box.git('switch', 'main');
  const spike = box.git('-C', worktree, 'commit-tree', 'HEAD^{tree}', '-m', 'Spike');
  box.git('-C', worktree, 'branch', 'spike', spike);
  box.git('-C', worktree, 'tag', '--message=A try', 'try');
  box.git('-C', worktree, 'notes', 'add', '--message=A note');

  expect(await box.pipeline('approve', 'a')).toMatchObject({ error: { code: 'APPROVAL_VOID' } });
  box.settings({ approval: 'auto' });
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.read('src/a.txt')).toBe('a1 and mine');
  const kept = box.git('for-each-ref', '--format=%(refname:lstrip=-2) %(objectname) %(subject)', 'refs/agentctl');
  expect(kept).toMatch(new RegExp(`^heads/spike ${spike} Spike\nnotes/commits \\w+ .+\ntags/try \\w+ A try$`));
});

test('a worktree whose commit a history filter has pruned is kept, and the task goes on in a new one', async () => {
  const box = pipelineBox({ files: { '.gitignore': 'node_modules/\n' } });
  await box.add(['a', { verify: ['node_modules/.bin/tool', 'test -f src/a.txt'] }]);
  expect((await box.go()).exit).toBe(3);
  const { worktree } = await box.show('a');
  box.write(`${worktree}/mine.txt`, 'Mine.');

  box.git('commit', '--amend', '--message=Filtered');
  for (const ref of box.git('for-each-ref', '--format=%(refname)').split('\n')) box.git('update-ref', ref, 'HEAD');
  box.git('reflog', 'expire', '--expire=now', '--all');
  box.git('gc', '--quiet', '--prune=now');
  script(box, 'node_modules/.bin/tool', 'true');

  const { code, stderr } = await box.cli(['pipeline', 'run']);
  expect(code, stderr).toBe(0);
  expect([box.read('src/a.txt'), box.read(`${/now in (\S+)\.$/m.exec(stderr)[1]}/mine.txt`)]).toEqual(['a1', 'Mine.']);
});
