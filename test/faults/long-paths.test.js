import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { INDEX, planned } from '../support/phases.js';
import { OWN_FILE, pipelineBox } from '../support/pipeline.js';
import { codesOf, FIX, FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

const folders = (count) => `${'d'.repeat(200)}/`.repeat(count);
const TOO_LONG = { exit: 4, error: { code: 'PATH_TOO_LONG' } };

/** For a worker: makes a path that is too long to name in one piece. */
const NEST_TOO_DEEP = `
  const start = process.cwd();
  for (const name of ['src/deep', ...Array(25).fill('d'.repeat(200))]) {
    fs.mkdirSync(name);
    process.chdir(name);
  }
  process.chdir(start);
`;

test('a worker that nests folders too deep is told so, and its other changes are still judged and undone', async () => {
  const box = sandbox();
  box.worker(`${FIX} write('README.md', 'out of scope'); ${NEST_TOO_DEEP} answer();`);
  const result = await box.run();
  const refused = await box.json(['undo', result.runId]);
  execFileSync('rm', ['-rf', box.path('src/deep')]);

  expect(result).toMatchObject({
    exit: 4,
    deliverable: false,
    workerError: { code: 'PATH_TOO_LONG', message: expect.stringMatching(/src\/deep\/.*remove it/) },
    violations: [{ path: 'README.md' }],
  });
  expect(refused).toMatchObject(TOO_LONG);
  expect(await box.json(['undo', result.runId])).toMatchObject({ exit: 0, restored: ['README.md', 'src/sum.js'] });
});

test('folders nested too deep in a mirror go with the mirror', async () => {
  const box = sandbox();
  box.worker(`${NEST_TOO_DEEP} report();`);

  expect(await box.run({ task_type: 'research' })).toMatchObject({ exit: 0, warnings: [] });
  expect(fs.readdirSync(path.join(box.home, 'mirrors'))).toEqual([]);
});

test('a home or a project whose path is too long is named as the cause', async () => {
  const box = sandbox();
  for (const home of [folders(3), 'n'.repeat(300)]) {
    const env = { AGENTCTL_HOME: path.join(box.root, home) };
    expect(await box.run({}, [], { env })).toMatchObject(TOO_LONG);
  }

  const cwd = path.join(box.root, 'projects', folders(3));
  fs.mkdirSync(cwd, { recursive: true });
  expect(await box.json(['state', '--goal', 'Add'], { cwd })).toMatchObject(TOO_LONG);
});

test("a contract whose name leaves no room for its result's is sealed in the home", async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const result = await box.run({ name: 'n'.repeat(244), phase_id: 'a', task_id: 'b', dispatch_id: 'c' });

  expect(result).toMatchObject({ exit: 0 });
  expect(codesOf(result.warnings)).toEqual(['SEALED_IN_HOME']);
  expect(await box.json(['verify-hash', result.runId])).toMatchObject({ exit: 0 });
});

test('a phase whose name is too long for a branch is told so', async () => {
  const box = planned();
  box.write(INDEX, JSON.stringify({ ...box.index(), phase: 'p'.repeat(300) }));

  expect((await box.runPhase()).error).toMatchObject({
    code: 'BRANCH_INVALID',
    message: expect.stringMatching(/too long/),
  });
});

test("a retry's contract is valid, whatever the task's ids, scope and folder are called", async () => {
  const box = sandbox();
  const workspace = path.join(box.root, 'back\\slash');
  fs.renameSync(box.repo, workspace);
  box.repo = workspace;
  box.worker('answer();');
  const scope = ['src', './!draft', './c:notes'];
  const { runId } = await box.run({ name: `p__${'t'.repeat(228)}__a`, scope, verify: ['grep + src/sum.js'] });

  box.worker(FIX_AND_ANSWER);
  const retried = await box.json(['retry', runId, '--dispatch']);
  expect(retried).toMatchObject({ exit: 0 });
  expect(await box.json(['await', retried.runId])).toMatchObject({ status: 'SUCCESS', attempt: 2 });

  const typed = box.contract({ name: `p__${'t'.repeat(229)}__a` });
  expect((await box.json(['dispatch', typed])).error.message).toContain('over 230 bytes');
});

test('the pipeline reviews and merges files of any name, for a task with the longest id', async () => {
  const names = [`src/${folders(6)}a`, 'src/e\u0301 “b”\n{1..2}', 'src/c\\d ', '!e'];
  const work = names.map((name, index) => `write(${JSON.stringify(name)}, 'content ${index}');`).join('');
  const box = pipelineBox({ work, pipeline: { setup: ['true'] } });
  const task = 't'.repeat(224);
  await box.add([task, { scope: ['**'], verify: ['true'] }]);

  expect((await box.go()).states).toEqual({ [task]: 'merged' });
  for (const index of names.keys()) expect(box.heard(task, 'review', 1)).toContain(`+content ${index}`);
});

test('the pipeline checks a merge in a folder that a contract cannot name', async () => {
  const folder = '{1..2}';
  const box = pipelineBox({ work: OWN_FILE, files: { [`${folder}/src/old.txt`]: '' } });
  await box.add(...['a', 'b'].map((task) => [task, { workspace: box.path(folder) }]));

  expect((await box.go()).states).toEqual({ a: 'merged', b: 'merged' });
});
