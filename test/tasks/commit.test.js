import fs from 'node:fs';
import { expect, test } from 'vitest';
import { addRemote, installGh, REPOSITORY_URL } from '../support/gh.js';
import { codesOf, FIX, SUM_FILES, sandbox } from '../support/sandbox.js';

const NOTES = Array.from({ length: 20 }, (_, at) => `line ${at + 1}\n`).join('');
const FILES = { ...SUM_FILES, 'src/notes.txt': NOTES, 'src/old.txt': 'old\n' };
const editLine = (number, text) =>
  `write('src/notes.txt', fs.readFileSync('src/notes.txt', 'utf8').replace(/^line ${number}\\b.*/m, '${text}'));`;

function project({ work = FIX, answer = {}, files = FILES, ...options } = {}) {
  const box = sandbox({ files, ...options });
  box.worker(`${work} answer(${JSON.stringify(answer)});`);
  box.done = async (keys = {}) => {
    const result = await box.run({ worktree: true, ...keys });
    expect(result).toMatchObject({ exit: 0 });
    return result.runId;
  };
  box.accept = (...args) => box.json(['accept', ...args]);
  box.edit = (from, to) => box.write('src/notes.txt', box.read('src/notes.txt').replace(`${from}\n`, `${to}\n`));
  box.hook = (name, script) => {
    box.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`);
    fs.chmodSync(box.path(`.git/hooks/${name}`), 0o755);
  };
  box.changedLines = (...args) => box.git('diff', '-U0', ...args).match(/^\+(?!\+).*/gm) ?? [];
  box.subjects = (revision = 'HEAD') => box.git('log', '--format=%s', revision).split('\n');
  return box;
}

test.each([true, false])(
  "the commit has the task's change alone, and the user's edits stay (worktree: %s)",
  async (worktree) => {
    const box = project({
      work: `${FIX} ${editLine(10, 'task')} fs.rmSync('src/old.txt'); write('src/new é.txt', 'new\\n');`,
    });
    box.git('commit', '--amend', '--message=feat: add a sum');
    box.edit('line 1', 'staged');
    box.git('add', 'src/notes.txt');
    box.edit('line 20', 'unstaged');
    box.write('untracked.txt', 'mine\n');
    box.hook('pre-commit', 'git add --all; echo ran >> "$SIGNALS/hook"');
    const runId = await box.done({ worktree });

    const accepted = await box.accept(runId, '--commit');
    expect(accepted).toMatchObject({ exit: 0, state: 'accepted', branch: 'main', pullRequest: null, warnings: [] });
    expect(accepted.commit).toBe(box.git('rev-parse', 'HEAD'));
    expect(box.changedLines('HEAD^', 'HEAD')).toEqual(['+new', '+task', '+export const sum = (a, b) => a + b;']);
    expect(box.changedLines('--cached')).toEqual(['+staged']);
    expect(box.changedLines()).toEqual(['+unstaged']);
    expect(box.git('status', '--short')).toBe('MM src/notes.txt\n?? untracked.txt');

    expect(await box.accept(runId, '--commit')).toMatchObject({ exit: 0, commit: accepted.commit });
    expect(box.subjects()).toEqual(['feat: fix the sum', 'feat: add a sum']);
    expect(box.read('../signals/hook')).toBe('ran\n');
  },
);

test("a change that needs the user's uncommitted edits is not committed until they are", async () => {
  const box = project({
    work: `write('src/sum.js', "export { add as sum } from './add.js';\\n"); ${editLine(3, 'task')}`,
  });
  box.write('src/add.js', 'export const add = (a, b) => a + b;\n');
  box.edit('line 3', 'line 3, mine');
  const runId = await box.done();
  const before = box.git('status', '--short');

  const conflicting = await box.accept(runId, '--commit');
  expect(conflicting).toMatchObject({ exit: 3, error: { code: 'COMMIT_CONFLICT' } });
  expect(box.git('status', '--short')).toBe(before);

  box.git('commit', '--all', '--message=Notes');
  expect(await box.accept(runId, '--branch', 'sum')).toMatchObject({ exit: 3, error: { code: 'COMMIT_CHECK_FAILED' } });
  expect(box.git('branch', '--list', 'sum')).toBe('');

  box.commit();
  expect(await box.accept(runId, '--commit')).toMatchObject({ exit: 0 });
  expect(box.git('status', '--short')).toBe('');
  expect(fs.readdirSync(`${box.home}/worktrees`)).toEqual([]);
});

test("of the files that `copy` brings, the task's new one is committed, and the user's own and their .env never are", async () => {
  const work = `${FIX} write('src/new.local', 'new\\n'); fs.appendFileSync('src/mine.local', 'more\\n');`;
  const box = project({ work, config: { copy: ['src/*.local'] } });
  box.write('src/mine.local', 'password\n');
  await box.done({ worktree: false });
  expect((await box.accept('sum', '--branch', 'sum')).error.code).toBe('COMMIT_CONFLICT');

  box.write('src/mine.local', 'password\n');
  box.write('src/.env', 'KEY=mine\n');
  expect(await box.json(['takeover', 'sum', '--check'])).toMatchObject({ exit: 0 });
  box.hook('post-commit', 'git rev-parse HEAD >> "$SIGNALS/announced"');
  const { commit, warnings } = await box.accept('sum', '--commit');
  expect(codesOf(warnings)).toEqual(['NOT_COMMITTED']);
  expect(box.git('diff', '--name-only', 'HEAD^', 'HEAD')).toBe('src/new.local\nsrc/sum.js');
  expect((await box.cli(['accept', 'sum', '--commit'])).stdout).toContain('(2 files, +2 -1)');
  expect(box.read('../signals/announced')).toBe(`${commit}\n`);
});

test('a change that needs a file which git ignores is not committed without it', async () => {
  const box = project({
    work: `write('src/add.js', 'export const sum = (a, b) => a + b;'); write('src/sum.js', "export * from './add.js';");`,
    files: { ...FILES, '.gitignore': 'add.js\n' },
  });
  const runId = await box.done({ scope: ['src/sum.js', 'src/add.js'] });

  expect((await box.accept(runId, '--branch', 'sum')).error.code).toBe('COMMIT_CHECK_FAILED');
});

test('what a hook rewrites is checked and reaches the checkout, and a failure or a kill can be repeated', async () => {
  const box = project();
  const runId = await box.done();
  expect(await box.accept(runId)).toMatchObject({ exit: 0, commit: null });

  box.hook('commit-msg', 'echo "No ticket" >&2; exit 1');
  const refused = await box.accept(runId, '--commit');
  expect(refused.error).toMatchObject({ code: 'COMMIT_FAILED', message: expect.stringContaining('No ticket') });
  box.hook('commit-msg', 'exit 0');
  box.hook('post-commit', 'git rev-parse HEAD >> "$SIGNALS/announced"');
  box.hook('pre-commit', 'echo "export const sum = () => 0;" > src/sum.js; git add src/sum.js');
  expect((await box.accept(runId, '--commit')).error.code).toBe('COMMIT_CHECK_FAILED');
  expect(box.read('src/sum.js')).toContain('a + b');
  expect(box.has('../signals/announced')).toBe(false);

  box.hook('pre-commit', 'grep -q formatted src/sum.js || { echo "// formatted" >> src/sum.js; exit 1; }');
  // It kills agentctl just when the user's own branch has moved, before the index has followed.
  const kill = 'read -r pid < "$SIGNALS/pid"; kill -9 "$pid"';
  box.hook('reference-transaction', `[ "$1 $PWD" = "committed ${box.repo}" ] && grep -q main && { ${kill}; }; exit 0`);
  const { child, ended } = box.start(['accept', runId, '--commit', '-m', 'Add, not subtract']);
  box.write('../signals/pid', `${child.pid}\n`);
  expect((await ended).code).toBe(null);
  fs.rmSync(box.path('.git/hooks/reference-transaction'));

  expect(await box.accept(runId, '--commit')).toMatchObject({ exit: 0, commit: box.git('rev-parse', 'HEAD') });
  expect(box.subjects()).toEqual(['Add, not subtract', 'test']);
  expect(box.read('src/sum.js')).toContain('// formatted');
  expect(box.git('status', '--short')).toBe('');
});

test('--branch leaves the checkout alone, and a later --commit uses the same commit', async () => {
  const box = project({
    files: Object.fromEntries(Object.entries(FILES).map(([file, text]) => [`app/${file}`, text])),
  });
  const runId = await box.done({ workspace: box.path('app') });
  const codeOf = async (...args) => (await box.accept(runId, ...args)).error.code;

  expect(await codeOf('--branch', 'a..b')).toBe('BRANCH_INVALID');
  expect(await codeOf('--branch', 'main/sum')).toBe('BRANCH_EXISTS');
  expect(await codeOf('--pr')).toBe('NO_REMOTE');
  const nameless = await box.json(['accept', runId, '--commit'], { env: { GIT_AUTHOR_NAME: '' } });
  expect(nameless.error.code).toBe('NO_GIT_IDENTITY');
  box.write('.git/MERGE_HEAD', box.git('rev-parse', 'HEAD'));
  expect(await codeOf('--commit')).toBe('GIT_OPERATION_UNDER_WAY');
  box.git('merge', '--quit');
  box.git('switch', '--detach');
  expect(await codeOf('--commit')).toBe('DETACHED_HEAD');

  const accepted = await box.accept(runId, '--branch', 'fix/sum');
  expect(accepted).toMatchObject({ exit: 0, branch: 'fix/sum', applied: null, warnings: [] });
  expect(box.git('diff', '--name-only', 'main', 'fix/sum')).toBe('app/src/sum.js');
  expect(box.git('status', '--short')).toBe('');

  // The branch stays the task's when it is amended, but not when its name is used again for something else.
  box.git('switch', 'fix/sum');
  box.git('commit', '--amend', '--message=Amended');
  expect(await box.accept(runId, '--branch', 'fix/sum')).toMatchObject({ exit: 0 });
  box.git('switch', 'main');
  box.git('branch', '-D', 'fix/sum');
  box.git('branch', 'fix/sum');
  expect(await box.accept(runId, '--branch', 'fix/sum')).toMatchObject({ error: { code: 'BRANCH_EXISTS' } });

  expect(await box.accept(runId, '--commit')).toMatchObject({ exit: 0, commit: accepted.commit, branch: 'main' });
  expect(box.git('status', '--short')).toBe('');
});

test('--pr can be repeated after a failure at each step, and publishes only the task', async () => {
  const template = '## What\r\n<!-- Say what. -->\r\n\r\n## Checklist\r\n- [ ] I have tested it\r\n';
  const box = project({ files: { ...FILES, '.github/Pull_Request_Template.md': template } });
  box.env.DEPLOY_TOKEN = 'a-very-secret-value';
  box.worker(
    `${FIX} answer({ summary: 'Closes #7, cc @boss', limitations: ['See ' + process.cwd() + '/src/sum.js'] });`,
  );
  const remote = addRemote(box);
  box.git('push', 'origin', 'main:fix-the-sum');
  box.write('private.txt', 'not yet\n');
  box.commit();
  const runId = await box.done({ body: `# Fix the sum\nMake it add, in ${box.repo}/src. Use a-very-secret-value.\n` });
  const codeOf = async () => (await box.accept(runId, '--pr')).error.code;

  expect(await codeOf()).toBe('GH_MISSING');
  const gh = installGh(box, { isLoggedIn: false });
  expect(await codeOf()).toBe('GH_NOT_LOGGED_IN');
  expect(box.git('branch', '--format=%(refname:short)')).toBe('main');

  gh.set({ isLoggedIn: true, losesAnswer: true });
  box.hook('pre-push', 'exit 1');
  expect(await codeOf()).toBe('PUSH_FAILED');
  box.hook('pre-push', 'exit 0');
  expect(await codeOf()).toBe('GH_FAILED');

  const pullRequest = { number: 101, url: `${REPOSITORY_URL}/pull/101` };
  expect(await box.accept(runId, '--pr')).toMatchObject({ exit: 0, branch: 'fix-the-sum-2', pullRequest });
  expect((await box.cli(['accept', runId, '--pr'])).stdout).toContain(pullRequest.url);
  expect(remote('log', '--format=%s', 'main..fix-the-sum-2')).toBe('Fix the sum');
  expect(box.git('status', '--short')).toBe('');

  const [{ title, body, baseRefName }, ...others] = gh.pullRequests();
  expect({ title, baseRefName, others }).toEqual({ title: 'Fix the sum', baseRefName: 'main', others: [] });
  expect(body).toMatch(
    /^## What\n<!-- Say what. -->\n\nMake it add, in src\..*- \[ \] I have.*## Proof.*- See src\/sum.js\n$/s,
  );
  expect(body).toContain(`on the files of ${remote('rev-parse', '--short=12', 'fix-the-sum-2')}`);
  for (const unwanted of [box.root, 'a-very-secret-value', '#7', '@boss']) expect(body).not.toContain(unwanted);
});

test("from a fork, an issue's pull request goes upstream, and never with the user's unpushed commits", async () => {
  const box = project();
  addRemote(box, 'upstream');
  const fork = addRemote(box, 'origin', 'me');
  const issues = [{ number: 12, title: 'Wrong sum, fixes #3', body: 'Ping @everyone' }];
  const gh = installGh(box, { issues, forks: { me: 'origin' } });
  box.git('commit', '--allow-empty', '--message=Unpushed');
  const {
    result: { runId },
  } = await box.json(['run', '--issue', '12', '--worker', 'script', '--verify', 'node test/sum.test.js']);

  expect(await box.accept(runId, '--branch', 'first')).toMatchObject({ exit: 0 });
  expect((await box.accept(runId, '--pr')).error.code).toBe('UNPUSHED_COMMITS');
  const accepted = await box.accept(runId, '--pr', '--branch', 'second');
  expect(codesOf(accepted.warnings)).toEqual(['UNPUSHED_COMMITS']);

  const [{ title, body, headRepositoryOwner }] = gh.pullRequests();
  expect(headRepositoryOwner.login).toBe('me');
  expect(fork('rev-list', '--count', 'main..second')).toBe('1');
  expect(body).toMatch(/\n\nCloses #12\n$/);
  expect(title + body + fork('log', '-1', 'second')).not.toMatch(/#3|everyone/);
});

test('a task that was continued after it was accepted gives one pull request, with all its work and the follow-up', async () => {
  const box = project();
  addRemote(box);
  const gh = installGh(box);
  box.worker(`${FIX} ${editLine(5, 'line 5, first')} answer({ summary: 'It adds.', limitations: ['No types yet.'] });`);
  expect(await box.accept(await box.done())).toMatchObject({ exit: 0 });
  box.worker(`${editLine(5, 'second')} answer({ summary: 'Mended the notes.' });`);
  expect(await box.json(['continue', 'sum', 'Also mend the notes'])).toMatchObject({ exit: 0 });

  const { branch } = await box.accept('sum', '--pr');
  expect(box.changedLines('main', branch)).toEqual(['+second', '+export const sum = (a, b) => a + b;']);
  expect(gh.pullRequests()[0].body).toMatch(/^## Goal\n\nMake it add.\n\nAsked for later:\n\n- Also mend the notes\n/);
  expect(gh.pullRequests()[0].body).toMatch(/It adds\. Then: Mended the notes\..*Before a follow-up: No types yet/s);
});

test('several tasks are committed in order, and one that the branch has already makes no commit', async () => {
  const box = project({ work: "write('src/' + process.env.AGENTCTL_TASK_ID + '.txt', 'done');" });
  for (const task of ['one', 'two', 'three'])
    await box.done({ task, body: `# Add ${task}\n`, verify: [`test -f src/${task}.txt`] });
  box.write('src/three.txt', 'done');
  box.commit();

  const { code, stdout, stderr } = await box.cli(['accept', 'two', 'one', 'three', '--commit']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('NOTHING_TO_COMMIT') });
  expect(stdout).toMatch(/Accepted: Add two\n.*on main \(1 file, \+1 -0\)/);
  expect(box.subjects()).toEqual(['Add one', 'Add two', 'test', 'test']);
  expect(box.git('status', '--short')).toBe('');
});

test('a checkout with CRLF and a submodule gives a commit with LF, which is checked with that submodule', async () => {
  const box = project({ work: editLine(10, 'task'), files: { ...FILES, '.gitattributes': '*.txt text eol=crlf\n' } });
  box.git('clone', '.', '../library');
  box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', `${box.root}/library`, 'vendor');
  box.commit();
  box.write('src/notes.txt', NOTES.replace('line 1\n', 'mine\n').replaceAll('\n', '\r\n'));
  const runId = await box.done({ verify: ['test -f vendor/README.md && grep -q task src/notes.txt'] });

  expect(await box.accept(runId, '--commit')).toMatchObject({ exit: 0 });
  expect(box.git('show', 'HEAD:src/notes.txt')).toBe(NOTES.replace('line 10', 'task').trimEnd());
  expect(box.git('diff', '--name-only', 'HEAD^', 'HEAD')).toBe('src/notes.txt');
  expect(box.changedLines('HEAD')).toEqual(['+mine']);
});

test.each([
  [{ git: false }, 'NO_REPOSITORY'],
  [{ commit: false }, 'NO_BASE'],
])('a project with %j is refused with %s, and its task stays open', async (options, code) => {
  const box = project(options);
  const runId = await box.done({ worktree: false });

  expect((await box.accept(runId, '--commit')).error.code).toBe(code);
  expect(await box.json(['report', runId])).toMatchObject({ state: 'open' });
});
