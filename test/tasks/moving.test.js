import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { longrunBox } from '../support/longrun.js';
import { planned } from '../support/phases.js';
import { pipelineBox } from '../support/pipeline.js';
import { FIX, FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';
import { exhausted, GOOD_SUM, KEEPS_FAILING } from '../support/tasks.js';

const copy = (from, to) => execFileSync('cp', ['-a', from, to]);

/** What `mv` does between two disks: the files keep their times, and get new inodes. */
function toAnotherDisk(from, to) {
  copy(from, to);
  fs.rmSync(from, { recursive: true });
}

/** `tar` keeps times only to the second. */
function throughArchive(from, to) {
  fs.mkdirSync(to);
  execFileSync('tar', ['-xpC', to], { input: execFileSync('tar', ['-cC', from, '.']) });
  fs.rmSync(from, { recursive: true });
}

/** Returns the old path. */
function move(box, how = fs.renameSync, name = 'moved') {
  const old = box.repo;
  box.repo = path.join(box.root, name);
  how(old, box.repo);
  return old;
}

const runsIn = async (box, cwd = box.repo) => (await box.json(['status'], { cwd })).runs.map(({ runId }) => runId);

describe('a moved project keeps its history', () => {
  test.each([
    ['a renamed repository', true, fs.renameSync],
    ['a repository on another disk', true, toAnotherDisk],
    ['a repository that went through an archive', true, throughArchive],
    ['a renamed folder with no repository', false, fs.renameSync],
  ])('%s: its runs verify, are undone in the new place and go on', async (_, git, how) => {
    const box = sandbox({ git });
    box.worker(FIX_AND_ANSWER);
    const contract = path.relative(box.repo, box.contract({ folder: box.path('tasks') }));
    const { runId } = await box.run(contract);
    const old = move(box, how);

    const undone = await box.json(['undo', runId]);
    expect(undone).toMatchObject({ exit: 0, restored: ['src/sum.js'] });
    expect([box.read('src/sum.js'), fs.existsSync(old)]).toEqual([SUM_FILES['src/sum.js'], false]);

    move(box, how, 'moved again');
    expect((await box.cli(['verify-hash', runId])).code).toBe(0);
    expect(await runsIn(box)).toEqual([runId]);
    await box.json(['undo', undone.undoId]);
    expect(await box.run(contract)).toMatchObject({ exit: 0, runId });
    expect(await box.json(['accept', runId])).toMatchObject({ exit: 0 });
  });

  test('with the folder above it, and the contracts there', async () => {
    const box = sandbox();
    fs.mkdirSync(path.join(box.root, 'code'));
    move(box, fs.renameSync, 'code/repo');
    box.worker(KEEPS_FAILING);
    const { runId } = await box.run({ folder: path.join(box.root, 'code/contracts') });
    fs.renameSync(path.join(box.root, 'code'), path.join(box.root, 'work'));
    box.repo = path.join(box.root, 'work/repo');
    box.worker(FIX_AND_ANSWER);

    expect((await box.cli(['verify-hash', runId])).code).toBe(0);
    expect(await box.json(['retry', runId, '--dispatch', '--wait'])).toMatchObject({ exit: 0, attempt: 2 });
    expect(box.read('src/sum.js')).toBe(GOOD_SUM);
  });

  test('a linked worktree that git moved', async () => {
    const box = sandbox();
    box.worker(FIX_AND_ANSWER);
    box.git('worktree', 'add', '--quiet', '../side');
    const { runId } = await box.run({}, [], { cwd: box.path('../side') });
    box.git('worktree', 'move', '../side', '../aside');

    expect(await box.json(['undo', runId], { cwd: box.path('../aside') })).toMatchObject({ exit: 0 });
    expect([box.read('../aside/src/sum.js'), box.has('../side')]).toEqual([SUM_FILES['src/sum.js'], false]);
  });

  test("a phase goes on, and knows its step's uncommitted work", async () => {
    const asks = "write('src/1.txt', 'half'); answer({ status: 'blocked', summary: 'Which?' }); process.exit();";
    const box = planned({ before: `if (number === '1' && process.cwd().endsWith('repo')) { ${asks} }` });
    await box.runPhase();
    move(box);

    expect((await box.json(['task', 'list'])).tasks).toHaveLength(2);
    await box.json(['phase', 'retry', 'mvp']);
    expect(await box.runPhase()).toMatchObject({ exit: 0 });
    expect([box.starts(), box.git('show', 'HEAD:src/1.txt')]).toEqual(['011', 'done']);
  });

  test('a long run goes on from its record', async () => {
    const box = await longrunBox(`if (round === 1) write('src/a.txt', 'a'); else { ${FIX} claimDone(); }`);
    await box.supervise('--max-iterations', '1');
    move(box);

    expect(await box.longrun('run')).toMatchObject({ exit: 0, status: 'done', iterations: 2 });
  });

  test("a plan's worktrees follow, and it lands in the new place", async () => {
    const box = pipelineBox({ pipeline: { approval: 'human' } });
    await box.add('one');
    expect((await box.go()).states).toEqual({ one: 'review_passed' });
    const old = move(box);

    expect(await box.pipeline('approve', 'one')).toMatchObject({ exit: 0 });
    await box.idle();
    await box.go();

    expect([box.read('src/one.txt'), fs.existsSync(old)]).toEqual(['one1', false]);
  });
});

describe('nothing is done at the old path', () => {
  test.each([
    ['nothing', () => {}],
    ['an empty folder', (box, old) => fs.mkdirSync(box.path(old))],
    ['a new clone', (box, old) => box.git('clone', '--quiet', '.', old)],
  ])('by a command typed elsewhere, when %s is there', async (_, fill) => {
    const box = sandbox();
    box.worker(`fs.rmSync('README.md'); ${FIX_AND_ANSWER}`);
    const { runId } = await box.run({ scope: ['**'] });
    box.commit();
    const old = move(box);
    fill(box, old);

    for (const command of ['undo', 'recheck', 'retry']) {
      expect(await box.json([command, runId], { cwd: box.root })).toMatchObject({
        error: { code: 'WORKSPACE_NOT_FOUND', hint: expect.stringContaining('in its new folder') },
      });
    }
    expect(box.has(path.join(old, 'README.md'))).toBe(false);
    expect(await box.json(['undo', runId])).toMatchObject({ restored: ['README.md', 'src/sum.js'] });
  });

  test("an unrelated repository whose files have the same times does not inherit a deleted one's runs", async () => {
    const [box, other] = [sandbox(), sandbox({ files: { 'other.txt': 'Other' } })];
    for (const each of [box, other]) fs.utimesSync(each.path('.git/description'), 1000, 1000);
    const { runId } = await box.run();
    expect(await runsIn(box)).toEqual([runId]);
    fs.rmSync(box.repo, { recursive: true });

    expect(await runsIn(box, other.repo)).toEqual([]);
  });

  test('a copy is a project of its own, and takes nothing from the original', async () => {
    const box = sandbox();
    box.worker(FIX_AND_ANSWER);
    const { runId } = await box.run();
    const original = move(box, copy);

    expect([await runsIn(box), await runsIn(box, original)]).toEqual([[], [runId]]);
    for (const command of ['undo', 'retry', 'recheck', 'accept'])
      expect((await box.json([command, runId])).error.message, command).toContain('is a copy of that project');
    expect(box.read(path.join(original, 'src/sum.js'))).toBe(GOOD_SUM);
  });
});

test.each([
  ['editing .git/description', (box) => box.write('.git/description', 'Mine\n')],
  ['deleting all that git made from its templates', (box) => ['description', 'hooks'].map((name) => remove(box, name))],
  ['deleting .git', (box) => remove(box, '')],
  ['replacing .git', (box) => [remove(box, ''), box.git('init', '--quiet')]],
  ['a move', (box) => move(box)],
])('%s does not lift the attempt cap', async (_, change) => {
  const { box } = await exhausted();
  change(box);

  expect(await box.run()).toMatchObject({ exit: 3, error: { code: 'TAKEOVER_REQUIRED' } });
});

test('a new clone in the emptied folder is a new project', async () => {
  const { box } = await exhausted();
  box.git('clone', '--quiet', '--bare', '.', '../origin');
  for (const name of fs.readdirSync(box.repo)) fs.rmSync(box.path(name), { recursive: true });
  box.git('clone', '--quiet', '../origin', '.');

  expect(await runsIn(box)).toEqual([]);
});

test('a move does not make a setting count that a worker wrote', async () => {
  const box = sandbox();
  box.worker(`write('agentctl.config.json', '{ "ignore": ["README.md"] }'); answer();`);
  await box.run();
  move(box);
  box.worker(`write('README.md', 'Changed'); ${FIX_AND_ANSWER}`);

  expect(await box.run({ task: 'other' })).toMatchObject({ violations: [{ path: 'README.md' }] });
});

test('git init does not lift the attempt cap', async () => {
  const box = sandbox({ git: false, config: { maxAttempts: 1 } });
  box.worker(KEEPS_FAILING);
  await box.run();
  box.git('init', '--quiet');

  expect(await box.run()).toMatchObject({ exit: 3, error: { code: 'TAKEOVER_REQUIRED' } });
});

function remove(box, name) {
  fs.rmSync(box.path(`.git/${name}`), { recursive: true });
}
