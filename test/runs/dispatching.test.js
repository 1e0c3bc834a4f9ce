import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BIN, FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

test('ten dispatches of one contract are one run, and ten of different tasks take turns', async () => {
  const box = sandbox();
  box.worker(`
    const task = process.env.AGENTCTL_TASK_ID;
    const busy = process.env.SIGNALS + '/busy';
    fs.mkdirSync(busy);
    fs.appendFileSync(process.env.SIGNALS + '/starts', task + '\\n');
    write(\`src/\${task}.js\`, task);
    await new Promise((resolve) => setTimeout(resolve, 50));
    fs.rmdirSync(busy);
    answer({ modifiedFiles: [\`src/\${task}.js\`] });`);
  const one = box.contract({ task: 'one', verify: [] });

  const same = await times(10, () => box.dispatch(one));
  const different = await times(10, (index) => box.dispatch({ task: `t${index}`, verify: [] }));

  expect(new Set(same).size).toBe(1);
  for (const runId of [same[0], ...different]) {
    const result = await box.json(['await', runId]);
    expect(result).toMatchObject({ status: 'SUCCESS', attempt: 1, modifiedFiles: [`src/${result.taskId}.js`] });
  }
  const { runs } = await box.json(['status']);
  expect((await box.signalled('starts')).trim().split('\n')).toEqual(runs.map((run) => run.taskId).reverse());
  expect(fs.readdirSync(`${box.home}/runs`)).toHaveLength(11);
});

test('piped, dispatch prints only the run id, and returns while the worker is at work', async () => {
  const box = sandbox();
  box.worker(`await waitFor('go'); ${FIX_AND_ANSWER}`);
  const contract = box.contract();

  const { code, stdout } = await box.cli(['dispatch', contract]);
  const again = await box.json(['dispatch', contract]);

  expect({ code, stdout }).toEqual({ code: 0, stdout: `${again.runId}\n` });
  expect(again).toEqual({ runId: again.runId, status: expect.stringMatching(/QUEUED|RUNNING/), attempt: 1, exit: 0 });
});

describe('dispatching a contract again', () => {
  test('finds the same run while the workspace is as it left it, paperwork and commits aside', async () => {
    const box = sandbox();
    box.worker(FIX_AND_ANSWER);
    const contract = box.contract({ folder: box.path('tasks'), verify: ['touch coverage.txt'] });
    const first = await box.run(contract);

    box.contract({ folder: box.path('tasks'), task: 'later' });
    box.commit();

    expect(first.status).toBe('SUCCESS');
    expect(await box.run(contract)).toEqual(first);
  });

  test('is refused once the workspace has changed, and skipped in a folder', async () => {
    const box = sandbox();
    box.worker(FIX_AND_ANSWER);
    const contract = box.contract();
    await box.run(contract);
    box.write('src/sum.js', 'broken');

    expect(await box.run(contract)).toMatchObject({ exit: 3, error: { code: 'STALE_RESULT' } });

    // The fresh task mends `sum.js` at once, so that alone would not keep the old result stale.
    box.write('src/more.js', '');
    box.contract({ task: 'fresh' });
    const folder = await box.cli(['dispatch', box.contracts, '--wait', '--json']);
    expect(folder).toMatchObject({ code: 0, stderr: expect.stringContaining('Skipped') });
    expect(JSON.parse(folder.stdout)).toMatchObject({ taskId: 'fresh', status: 'SUCCESS' });
  });

  test('runs a validation afresh once the workspace has changed, and the earlier run still verifies', async () => {
    const box = sandbox({ files: { ...SUM_FILES, 'src/sum.js': 'export const sum = (a, b) => a + b;' } });
    const contract = box.contract({ task_type: 'validation', worker: 'none' });
    const green = await box.run(contract);
    expect((await box.run(contract)).runId).toBe(green.runId);

    box.write('src/sum.js', SUM_FILES['src/sum.js']);
    const red = await box.run(contract);

    expect([green.status, red.status]).toEqual(['SUCCESS', 'FAILED']);
    expect(await box.json(['await', green.runId])).toMatchObject({ resultHash: green.resultHash });
    expect(await box.json(['verify-hash'])).toMatchObject({ exit: 0, runs: [{ ok: true }, { ok: true }] });
  });

  test('runs a validation afresh when work is queued ahead of it', async () => {
    const box = sandbox();
    const verify = ['grep "a - b" src/sum.js'];
    const validation = box.contract({ task: 'check', task_type: 'validation', worker: 'none', verify });
    const first = await box.run(validation);
    expect(await box.dispatch(validation)).toBe(first.runId);
    box.worker(`await waitFor('go'); ${FIX_AND_ANSWER}`);
    await box.dispatch();

    const again = await box.json(['dispatch', validation]);
    box.signal('go');

    expect([first.status, again.status]).toEqual(['SUCCESS', 'QUEUED']);
    expect(await box.json(['await', again.runId])).toMatchObject({ workerError: { code: 'CHECK_FAILED' } });
  });

  test('with other content is refused', async () => {
    const box = sandbox();
    box.worker(FIX_AND_ANSWER);
    const contract = box.contract();
    await box.run(contract);
    fs.appendFileSync(contract, 'And more.\n');

    expect(await box.run(contract)).toMatchObject({ exit: 2, error: { code: 'DISPATCH_ID_REUSED' } });
  });

  test('starts afresh, edited or not, after a failure that used no attempt', async () => {
    const box = sandbox();
    const contract = box.contract();
    box.configure({ workers: { script: { kind: 'plain', command: ['not-installed-yet'] } } });
    const failures = [await box.run(contract), await box.run(contract)];

    box.worker(FIX_AND_ANSWER);
    fs.appendFileSync(contract, 'And more.\n');

    expect(failures.map(({ workerError }) => workerError.code)).toEqual(['WORKER_NOT_FOUND', 'WORKER_NOT_FOUND']);
    expect(failures[0].runId).not.toBe(failures[1].runId);
    expect(await box.run(contract)).toMatchObject({ status: 'SUCCESS', attempt: 1 });
    expect((await box.cli(['verify-hash'])).code).toBe(0);
  });

  test('in a new clone at the old path is a first run of a new project', async () => {
    const box = sandbox();
    box.worker(FIX_AND_ANSWER);
    const contract = box.contract();
    const first = await box.run(contract);

    fs.renameSync(box.repo, `${box.repo}-old`);
    fs.mkdirSync(box.repo);
    box.git('clone', '--quiet', `${box.repo}-old`, '.');
    const second = await box.run(contract);

    expect(second).toMatchObject({ status: 'SUCCESS', attempt: 1 });
    expect(second.runId).not.toBe(first.runId);
  });
});

test('a contract is frozen when it is dispatched', async () => {
  const box = sandbox();
  box.worker(`if (process.env.AGENTCTL_TASK_ID === 'ahead') await waitFor('go'); else { ${FIX_AND_ANSWER} }`);
  await box.dispatch({ task: 'ahead' });
  const contract = box.contract();
  const runId = await box.dispatch(contract);

  box.write(contract, box.read(contract).replace('src/**', 'nothing/**'));
  box.signal('go');

  expect(await box.json(['await', runId])).toMatchObject({ exit: 0, status: 'SUCCESS' });
});

test('a glob dispatches each contract, with one JSON value a line', async () => {
  const box = sandbox();
  for (const [task, command] of Object.entries({ a: 'true', b: 'false' })) {
    box.contract({ task, task_type: 'validation', worker: 'none', verify: [command] });
  }

  const { code, stdout } = await box.cli(['dispatch', '../contracts/*.pending.md', '--wait', '--json']);

  expect(code).toBe(1);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).status),
  ).toEqual(['SUCCESS', 'FAILED']);
});

test('one bad contract among several starts none of them', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);

  const refused = await box.json(['dispatch', box.contract(), box.contract({ task: 'bad', scope: ['../up'] })]);

  expect(refused).toMatchObject({ exit: 2, error: { code: 'CONTRACT_INVALID' } });
  expect((await box.json(['status'])).runs).toEqual([]);
});

test('a dry run shows the prompt, command line, scope and checks, and leaves no trace', async () => {
  const box = sandbox();
  box.worker("signal('started');");

  const { code, stdout } = await box.cli(['dispatch', box.contract(), '--dry-run']);
  const flagged = await box.json([
    'dispatch',
    box.contract({ worker: 'claude' }),
    '--dry-run',
    '--worker',
    'CODEX',
    '--model',
    'm-1',
  ]);

  expect(code).toBe(0);
  for (const part of ['Make it add.', 'worker-script.mjs', 'src/**', 'node test/sum.test.js'])
    expect(stdout).toContain(part);
  expect(flagged.command).toEqual(expect.arrayContaining(['codex', 'exec', 'm-1']));
  expect([box.has(box.home), box.has('../signals/started')]).toEqual([false, false]);
});

test.each([
  ['UTF-16 with CRLF', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  [
    'a BOM, blank lines, backslashes and other letter case',
    (text) => `\uFEFF\n\n${text.replace('scope', 'Scope').replace('src/**', '.\\SRC\\**')}`,
  ],
])('a contract saved with %s gives the same run', async (_, save) => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const contract = box.contract({ body: '# 修复加法\n让它相加。\n' });
  box.write(contract, save(box.read(contract)));

  expect(await box.run(contract)).toMatchObject({ status: 'SUCCESS', title: '修复加法', warnings: [] });
  expect((await box.cli(['verify-hash', contract])).code).toBe(0);
});

test.each([
  ['WORKSPACE_NOT_FOUND', 2, ['--workspace', 'nowhere'], {}],
  ['WORKER_UNKNOWN', 2, ['--worker', 'codx'], {}],
  ['USAGE', 2, ['--timeout', '7201'], {}],
  ['HOME_IN_WORKSPACE', 2, [], { AGENTCTL_HOME: '.state' }],
  ['HOME_UNWRITABLE', 4, [], { AGENTCTL_HOME: '/dev/null/home' }],
])('%s is refused with a hint', async (code, exit, args, env) => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);

  expect(await box.run({}, args, { env })).toEqual({
    exit,
    error: { code, message: expect.any(String), hint: expect.any(String) },
  });
  expect(box.git('status', '--short')).toBe('');
});

test('a review against a revision that does not exist is refused before it starts', async () => {
  const box = sandbox();
  box.worker('report();');

  expect(await box.run({ task_type: 'review', diff_base: 'nope' })).toMatchObject({
    exit: 2,
    error: { code: 'DIFF_BASE_UNKNOWN' },
  });
});

test('a contract that is archived with its result is found in its new place', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const { runId } = await box.run({ folder: box.path('tasks') });

  fs.renameSync(box.path('tasks'), box.path('done'));
  expect(await box.run(box.path('done/core__sum__d1.pending.md'))).toMatchObject({ exit: 0, runId });

  fs.rmSync(box.path('done'), { recursive: true });
  expect(await box.json(['verify-hash'])).toMatchObject({
    exit: 0,
    runs: [{ notes: [expect.stringContaining('home')] }],
  });
  expect(await box.json(['verify-hash', runId])).toMatchObject({ exit: 0, notes: [expect.stringContaining('home')] });

  fs.appendFileSync(`${box.home}/runs/${runId}/sealed/core__sum__d1.result.json`, ' ');
  expect((await box.json(['verify-hash', runId])).exit).toBe(6);
});

test('a validation runs afresh after a change to an ignored file', async () => {
  const box = sandbox({ files: { '.gitignore': 'local.cfg\n', 'local.cfg': 'good' } });
  const contract = box.contract({ task_type: 'validation', worker: 'none', verify: ['grep good local.cfg'] });
  expect((await box.run(contract)).status).toBe('SUCCESS');

  box.write('local.cfg', 'broken');

  expect((await box.run(contract)).status).toBe('FAILED');
});

test('a repeat that is cancelled in the queue takes no file from under the run that has the tree', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const contract = box.contract({ folder: box.path('tasks'), verify: ['not-installed'] });
  expect(await box.run(contract)).toMatchObject({ attemptCounted: false });
  box.worker("signal('working'); await waitFor('go'); write('src/b.js', ''); answer();");
  const innocent = await box.dispatch({ task: 'other' });
  await box.signalled('working');

  expect(await box.json(['cancel', await box.dispatch(contract)])).toMatchObject({ errorCode: 'CANCELLED' });
  box.signal('go');

  expect((await box.json(['await', innocent])).status).toBe('SUCCESS');
});

test('a check cannot dispatch, but one with a home of its own can', async () => {
  const box = sandbox();
  const inner = box.contract({ task: 'inner', task_type: 'validation', worker: 'none', verify: ['true'] });
  const dispatch = `node ${BIN} dispatch ${inner} --wait`;

  const { commands } = await box.run({
    task_type: 'validation',
    worker: 'none',
    verify: [dispatch, `AGENTCTL_HOME=${box.root}/inner ${dispatch}`],
  });

  expect(commands).toMatchObject([
    { exitCode: 3, outputTail: expect.stringContaining('NESTED_DISPATCH') },
    { exitCode: 0 },
  ]);
});
