import fs from 'node:fs';
import { expect, test } from 'vitest';
import { SUM_FILES, sandbox } from '../support/sandbox.js';

const FILE = '.ai-session/state.json';
const saved = (box) => JSON.parse(box.read(FILE));

test('a list flag replaces its list, clears it without values, and keeps it when left out', async () => {
  const box = sandbox();
  await box.cli(['state', '--goal', '목표', '--decisions', 'a', 'b', '--open', 'c', '--risks', 'd']);

  await box.cli(['state', '--decisions', 'e', '--decisions', 'f', '--open'], { cwd: box.path('src') });

  expect(saved(box)).toEqual({
    workspace: box.repo,
    goal: '목표',
    decisions: ['e', 'f'],
    changed: [],
    verified: [],
    open: [],
    risks: ['d'],
    updatedAt: expect.stringMatching(/^\d{4}-.*Z$/),
    branch: 'main',
    head: box.git('rev-parse', 'HEAD'),
    verificationStale: false,
  });
  expect((await box.cli(['state'])).stdout).toMatch(/Goal +목표\n.*Decisions +- e\n +- f\n +Risks +- d\n/s);
});

test('reading creates nothing, and --pointer prints only the path of a state that exists', async () => {
  const box = sandbox({ git: false });
  expect(await box.cli(['state', '--pointer'])).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(await box.json(['state'])).toMatchObject({ exit: 0, stateFile: null });
  expect(box.has('.ai-session')).toBe(false);

  await box.cli(['state', '--workspace', 'repo', '--goal', 'g'], { cwd: box.root });

  expect(await box.cli(['state', '--pointer'])).toEqual({ code: 0, stdout: `${box.path(FILE)}\n`, stderr: '' });
  expect(saved(box)).not.toHaveProperty('head');
});

test('a different goal needs --reset --goal, which empties the lists', async () => {
  const box = sandbox();
  await box.cli(['state', '--goal', 'one', '--open', 'a']);
  const before = box.read(FILE);

  expect(await box.json(['state', '--goal', 'two'])).toMatchObject({ exit: 3, error: { code: 'GOAL_MISMATCH' } });
  expect(await box.json(['state', '--reset'])).toMatchObject({ exit: 2, error: { code: 'USAGE' } });
  expect(box.read(FILE)).toBe(before);
  expect(await box.json(['state', '--goal', 'one'])).toMatchObject({ exit: 0, open: ['a'] });
  expect(await box.json(['state', '--reset', '--goal', 'two', '--risks', 'r'])).toMatchObject({
    goal: 'two',
    open: [],
    risks: ['r'],
  });
});

test('verification is stale from when the head moves until it is set again', async () => {
  const box = sandbox({ commit: false });
  const isStale = async (...args) => (await box.json(['state', ...args])).verificationStale;
  expect(await isStale('--goal', 'g', '--verified', 'npm test')).toBe(false);

  box.commit();

  expect([await isStale(), await isStale('--open', 'a'), await isStale()]).toEqual([true, true, true]);
  expect([await isStale('--verified', 'npm test'), await isStale()]).toEqual([false, false]);
});

test('old names migrate, the new name wins, and the rest of the file is kept as written', async () => {
  const box = sandbox();
  const old = ['"goal": "g"', '"7": 1.0', '"changedFiles": ["a"]', '"pending": ["old"]', '"open": ["new"]'];
  box.write(FILE, `\uFEFF{\r\n\t${[...old, '"importantFindings": ["f"]'].join(',\r\n\t')}\r\n}`);
  const migrated = { changed: ['a'], open: ['new'], decisions: ['f'], workspace: box.repo };

  expect(await box.json(['state'])).toMatchObject(migrated);
  expect(box.read(FILE)).toContain('changedFiles');
  expect(await box.json(['state', '--risks', 'r'])).toMatchObject(migrated);
  expect(box.read(FILE)).toMatch(/^\uFEFF\{\r\n\t"goal": "g",\r\n\t"7": 1\.0,\r\n\t"changed": \["a"\],\r\n\t"open"/);
  expect(box.read(FILE)).not.toMatch(/changedFiles|pending|importantFindings|[^\r]\n/);
});

test('a state from another workspace is refused until it is reset', async () => {
  const box = sandbox();
  box.write(FILE, JSON.stringify({ workspace: box.contracts, goal: 'g', open: ['a'] }));

  for (const args of [[], ['--open', 'b']])
    expect(await box.json(['state', ...args])).toMatchObject({ exit: 3, error: { code: 'WORKSPACE_MISMATCH' } });
  expect(await box.json(['state', '--reset', '--goal', 'g'])).toMatchObject({ workspace: box.repo, open: [] });
});

test.each([
  ['{"goal": "g", "decisions": [{"id": 1}]}', 'STATE_UNRECOGNIZED'],
  ['{"session": 4}', 'STATE_UNRECOGNIZED'],
  ['[]', 'STATE_UNRECOGNIZED'],
  ['{"session": 4, "session": 5}', 'JSON_INVALID'],
])('%s is refused untouched, even by a reset', async (text, code) => {
  const box = sandbox();
  box.write(FILE, text);

  expect(await box.json(['state', '--reset', '--goal', 'g'])).toMatchObject({ exit: 2, error: { code } });
  expect(box.read(FILE)).toBe(text);
  expect(fs.readdirSync(box.path('.ai-session'))).toEqual(['state.json']);
});

test.each([
  ['a new folder', {}],
  ['a folder with tracked rules of its own', { '.ai-session/.gitignore': '*.log\n' }],
])('%s stays out of commits, and no tracked file is edited', async (_, files) => {
  const box = sandbox({ files: { ...SUM_FILES, ...files } });

  expect(await box.cli(['state', '--goal', 'g'])).toMatchObject({ code: 0, stderr: '' });
  expect(box.git('status', '--short')).toBe('');
});

test('a state that git already tracks gets a warning', async () => {
  const box = sandbox({ files: { [FILE]: '{"goal": "g"}' } });

  expect((await box.cli(['state', '--open', 'a'])).stderr).toMatch(/STATE_NOT_IGNORED.*git rm --cached/);
});

test('only a reset gets past a file that is not JSON, and it keeps every such file', async () => {
  const box = sandbox();
  const texts = ['{"goal": "g",', '<<<<<<< HEAD'];

  for (const text of texts) {
    box.write(FILE, text);
    expect(await box.json(['state', '--goal', 'x'])).toMatchObject({ exit: 2, error: { code: 'JSON_INVALID' } });
    expect((await box.cli(['state', '--reset'])).code).toBe(2);
    expect(box.read(FILE)).toBe(text);

    expect((await box.cli(['state', '--reset', '--goal', 'x'])).stderr).toMatch(
      /STATE_SET_ASIDE.*state\.json\.invalid-/,
    );
    expect(saved(box).goal).toBe('x');
  }

  const kept = fs.readdirSync(box.path('.ai-session')).filter((name) => name.includes('.invalid-'));
  expect(kept.map((name) => box.read(`.ai-session/${name}`)).sort()).toEqual(texts.toSorted());
  expect(box.git('status', '--short')).toBe('');
});
