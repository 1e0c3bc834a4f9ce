import { expect, test } from 'vitest';
import { longrunBox, OBJECTIVE } from '../../support/longrun.js';
import { FIX, SUM_CHECK, SUM_FILES } from '../../support/sandbox.js';

const WRONG_FIX = "write('src/sum.js', 'export const sum = (a, b) => a * b; // ' + round);";

test('a done that the checks refute becomes debugging, and the loop goes on to one that holds', async () => {
  const box = await longrunBox(`
    if (round === 1) { ${WRONG_FIX} } else { signal('state', fs.readFileSync('.codex-longrun/state.json')); ${FIX} }
    setState({ phase_status: 'done', last_verified_at: 'whenever I say', done_criteria: ['2 + 3 is 5'] });`);
  const ended = await box.supervise('--max-iterations', '2');

  expect(ended).toMatchObject({
    exit: 0,
    status: 'done',
    verified: true,
    iterations: 2,
    changedFiles: ['src/sum.js'],
    criteria: [{ text: '2 + 3 is 5', status: 'claimed' }],
  });
  expect(JSON.parse(await box.signalled('state'))).toMatchObject({
    phase_status: 'debugging',
    last_verified_at: '',
    tests_run: [{ command: SUM_CHECK, result: 'failed' }],
  });
  expect(box.prompt(1)).toContain('SUPERVISOR_WORKER_MODE');
  expect(box.prompt(2)).toMatch(/"done" does not hold[\s\S]*2 \+ 3 is not 5/);
  expect(box.state().phase_status).toBe('done');
  expect(Date.parse(box.state().last_verified_at)).toBeGreaterThan(Date.parse(ended.startedAt));
  expect(box.read('.codex-longrun/test-log.md')).toMatch(
    /## Iteration 1.*\n\n- Command: `node test\/sum.test.js`\n {2}- Result: failed.*\n {2}- Error summary: .*2 \+ 3 is not 5.*\n- Fix tried: Round 1\n.*\n- Next command: `node/,
  );

  const [sent, ...more] = box.inbox.json();
  expect(more).toEqual([]);
  expect(sent).toMatchObject({ status: 'done', title: 'Done: repo' });
  for (const fact of [box.repo, OBJECTIVE, 'Checks: 1 passed', 'longrun report']) expect(sent.message).toContain(fact);

  const { stdout } = await box.cli(['longrun', 'report']);
  expect(stdout).toMatch(
    /Why it stopped[\s\S]*src\/sum.js[\s\S]*Only claimed: 2 \+ 3 is 5[\s\S]*2 iterations[\s\S]*needs you/,
  );
  expect(await box.json(['task', 'show', ended.task])).toMatchObject({ state: 'accepted' });
  expect(await box.longrun('run')).toMatchObject({ exit: 0, status: 'done', iterations: 2 });
  expect(box.inbox.requests).toHaveLength(1);
});

test('green checks stop for a decision while nothing has changed, but only once the worker says that it is done', async () => {
  const box = await longrunBox('if (round > 1) claimDone();');
  const command = ['longrun', 'run', '--objective', 'Go', '--verify', 'node -e 0'];
  expect(await box.json([...command, '--already-done'])).toMatchObject({ exit: 3, error: { code: 'WRONG_STATE' } });

  for (const _ of [1, 2])
    expect(await box.json(command)).toMatchObject({ exit: 3, code: 'ALREADY_FULFILLED', iterations: 2 });
});

test('without the proof, green checks are not done while nothing has changed', async () => {
  const box = await longrunBox('claimDone();', { config: { proof: false } });
  const ended = await box.json(['longrun', 'run', '--objective', 'Go', '--verify', 'node -e 0']);

  expect(ended).toMatchObject({ exit: 124, code: 'STAGNANT', notebook: { phaseStatus: 'debugging' } });
  expect(box.prompt(2)).toContain('nothing in the project has changed');
});

test.each([
  ['another objective', 'Something older', ['--objective', OBJECTIVE]],
  ['no supervisor', OBJECTIVE, []],
])('a done that is left over from %s ends nothing', async (_, objective, flags) => {
  const box = await longrunBox(`${FIX} if (round === 2) claimDone();`);
  await box.longrun('init', '--objective', objective);
  box.setState({ phase_status: 'done' });

  const ended = await box.longrun('run', ...flags, '--verify', SUM_CHECK);
  expect(ended).toMatchObject({ exit: 0, iterations: 2, objective: OBJECTIVE });
});

test('a phase is completed only when the checks pass', async () => {
  const box = await longrunBox(`
    if (round === 2) { signal('state', fs.readFileSync('.codex-longrun/state.json')); ${FIX} }
    setState({ completed_phases: [{ name: 'Sum' }], current_phase: 'Docs', phase_status: 'advancing' });`);
  await box.supervise('--max-iterations', '2');

  expect(JSON.parse(await box.signalled('state'))).toMatchObject({
    completed_phases: [],
    current_phase: 'Discovery',
    phase_status: 'debugging',
  });
  expect(box.state()).toMatchObject({ completed_phases: [{ name: 'Sum' }], phase_status: 'advancing' });
});

test('discovered checks stay as they were at the start, also in a later stretch', async () => {
  const harness = (command) => JSON.stringify({ test: command });
  const box = await longrunBox(`write('.harness/config.json', '${harness('node -e 0')}'); claimDone();`, {
    files: { ...SUM_FILES, '.harness/config.json': harness(SUM_CHECK) },
  });

  for (const _ of [1, 2]) {
    expect(await box.longrun('run', '--objective', OBJECTIVE, '--max-iterations', '1')).toMatchObject({
      exit: 124,
      checks: [{ command: SUM_CHECK, status: 'failed' }],
    });
  }
});

test('a project with no checks is held to those that it gains, and is otherwise done unverified', async () => {
  const bare = await longrunBox(`${FIX} claimDone();`, { git: false });
  const { stderr, stdout, code } = await bare.cli(['longrun', 'run', '--objective', OBJECTIVE]);
  expect(code).toBe(0);
  expect(stderr).toContain('NO_CHECKS');
  expect(stdout).toContain('unverified');
  expect(bare.inbox.json()[0].message).toContain('nothing is verified');
  expect(await bare.longrun('status')).toMatchObject({ verified: false, notebook: { lastVerifiedAt: '' } });

  const growing = await longrunBox(`write('.harness/config.json', '{"test": "${SUM_CHECK}"}'); claimDone();`);
  expect(await growing.longrun('run', '--objective', OBJECTIVE, '--max-iterations', '2')).toMatchObject({
    exit: 124,
    checks: [{ status: 'failed' }],
  });
});

test('only a check that was failing at the start can be excused', async () => {
  const [broken, sound] = ['node missing.js', 'grep -q Sum README.md'];
  const box = await longrunBox(`${FIX} write('README.md', round === 1 ? '' : '# Sum'); claimDone();`);

  expect(await box.supervise('--excuse', 'npm test')).toMatchObject({ exit: 2, error: { code: 'USAGE' } });
  expect(box.has('.codex-longrun')).toBe(false);

  const ended = await box.supervise('--verify', broken, '--verify', sound, '--excuse', broken, '--excuse', sound);
  expect(ended).toMatchObject({
    exit: 0,
    iterations: 2,
    checks: [{ status: 'passed' }, { status: 'excused' }, { status: 'passed' }],
  });
});

test('weakened tests hold done back until a person acknowledges them, whatever is repeated', async () => {
  const box = await longrunBox("write('test/sum.test.js', '// Fine.'); fs.rmSync('test/old.test.js'); claimDone();", {
    files: { ...SUM_FILES, 'test/old.test.js': "test('old', () => assert(1));" },
  });

  expect(await box.supervise()).toMatchObject({ exit: 3, status: 'blocked', code: 'TESTS_WEAKENED' });
  const again = await box.supervise();
  expect(again).toMatchObject({ exit: 3, code: 'TESTS_WEAKENED', iterations: 1 });

  const [, runId] = /accept (\w+)/.exec(again.next);
  expect((await box.cli(['accept', runId, '--note', 'It was obsolete.'])).code).toBe(0);
  expect(await box.longrun('run')).toMatchObject({
    exit: 0,
    iterations: 1,
    changedFiles: ['test/old.test.js', 'test/sum.test.js'],
  });
});

test('a protected file that a worker changed stands against every later done', async () => {
  const box = await longrunBox(`${FIX} if (round === 1) write('agentctl.config.json', '{ broken'); claimDone();`, {
    modifiedFiles: ['agentctl.config.json'],
  });

  expect(await box.supervise('--max-iterations', '2')).toMatchObject({ exit: 124, iterations: 2 });
  expect(box.prompt(2)).toContain('SCOPE_VIOLATION');
  expect(box.inbox.requests).toHaveLength(1);
});

test('a reviewer must confirm each criterion, including one that the worker took off the list', async () => {
  const box = await longrunBox(
    `${FIX} if (round === 2) write('README.md', 'Adds.'); setState({ phase_status: 'done', done_criteria: ['It adds'] });`,
  );
  box.worker(
    `signal('review', prompt());
     const isDocumented = fs.readFileSync('README.md', 'utf8') === 'Adds.';
     report({ findings: isDocumented ? [] : [{ severity: 'medium', message: 'Criterion 2: the README is silent.' }] });`,
    'critic',
  );
  await box.longrun('init', '--objective', OBJECTIVE);
  box.setState({ done_criteria: ['It adds', { criterion: 'It is documented', met: false }] });

  const first = await box.supervise('--reviewer', 'critic', '--max-iterations', '1');
  expect(first).toMatchObject({ exit: 124, criteria: [{ status: 'confirmed' }, { status: 'unconfirmed' }] });
  expect(box.inbox.requests[0].body).toMatch(/did not confirm 1 of 2 criteria.*the README is silent/);
  const { stdout } = await box.cli(['longrun', 'report']);
  expect(stdout).toContain(`(run ${first.review.runId}) remarks:\n\n- [medium] Criterion 2: the README is silent.`);
  expect(await box.signalled('review')).toMatch(/Criterion 2: It is documented[\s\S]*a \+ b/);

  const second = await box.longrun('run');
  expect(second).toMatchObject({ exit: 0, criteria: [{ status: 'confirmed' }, { status: 'confirmed' }] });
  expect(box.prompt(2)).toContain('the README is silent');
});

test.each([
  [{ findings: [{ severity: 'medium', message: 'There is no PDF export.' }] }, 'unconfirmed'],
  [{ findings: [{ severity: 'low', message: 'The second criterion is not met.' }] }, 'unconfirmed'],
  [{ limitations: ['I could not confirm any of the criteria.'] }, 'unconfirmed'],
  [{ limitations: ['Not all criteria were confirmed.'] }, 'unconfirmed'],
  [{ limitations: ['All criteria are met, except the export.'] }, 'unconfirmed'],
  [{ limitations: ['I could not verify that all criteria are met.'] }, 'unconfirmed'],
  [{ report: 'Criterion 1 (it adds): NOT met.' }, 'unconfirmed'],
  [{ report: 'Criterion 1 was not met before, and is now.', limitations: ['No tests.', 'No docs.'] }, 'confirmed'],
  [{ summary: 'Criterion 1 is NOT met.' }, 'unconfirmed'],
  [{ report: '**Criterion 1**: not met. It subtracts.' }, 'unconfirmed'],
  [{ limitations: ['I ran nothing.', 'All criteria were confirmed by reading the code.'] }, 'confirmed'],
  [{ findings: [{ severity: 'low', message: 'A name is odd.' }], limitations: ['I ran nothing.'] }, 'confirmed'],
])('a review that says %j leaves the criteria %s', async (remarks, status) => {
  const box = await longrunBox(`${FIX} claimDone();`);
  box.worker(`report(${JSON.stringify(remarks)});`, 'critic');

  const ended = await box.supervise('--reviewer', 'critic', '--max-iterations', '1');
  expect(ended).toMatchObject({ exit: status === 'confirmed' ? 0 : 124, criteria: [{ status }] });
  expect(ended.message.includes('with 2 remarks in run')).toBe(status === 'confirmed');
});

test('a criterion that a worker has watered down is reviewed as the user wrote it, however long', async () => {
  const criterion = `${'It adds well. '.repeat(200)}PDF export works`;
  const box = await longrunBox(
    `${FIX} setState({ phase_status: 'done', done_criteria: ['${criterion}, or is planned'] });`,
  );
  box.worker(
    `const number = /Criterion (\\d): .*PDF export works$/m.exec(prompt())?.[1];
     report({ findings: number ? [{ severity: 'high', message: 'Criterion ' + number + ': it is only planned.' }] : [] });`,
    'critic',
  );
  await box.longrun('init', '--objective', OBJECTIVE);
  box.setState({ done_criteria: [criterion] });

  const ended = await box.supervise('--reviewer', 'critic', '--max-iterations', '1');
  expect(ended.exit).toBe(124);
  expect(ended.criteria).toContainEqual({ text: criterion, status: 'unconfirmed' });
  expect(box.state().done_criteria).toContain(criterion);
});

test('a review that did not happen is no approval, and the work is not done again for the next', async () => {
  const box = await longrunBox(`${FIX} claimDone();`);
  box.worker("console.log('Looks good to me!');", 'critic');

  expect(await box.supervise('--reviewer', 'critic')).toMatchObject({
    exit: 4,
    code: 'REVIEW_FAILED',
    notebook: { phaseStatus: 'verifying' },
  });

  box.worker('report();', 'critic');
  expect(await box.supervise()).toMatchObject({ exit: 0, iterations: 1, criteria: [{ status: 'confirmed' }] });
});

test.each([
  ['its state', "setState({ phase_status: 'blocked', blockers: [{ need: 'Which currency?' }] });"],
  ['its answer', "answer({ status: 'blocked', summary: 'Which currency?' }); process.exit();"],
])('a worker that blocks through %s stops the run until a note answers it', async (_, blocking) => {
  const box = await longrunBox(`if (round === 1) { ${blocking} } else { ${FIX} claimDone(); }`);

  expect(await box.supervise()).toMatchObject({ exit: 3, status: 'blocked', notebook: { phaseStatus: 'blocked' } });
  expect(box.inbox.json()).toMatchObject([{ status: 'blocked', message: expect.stringContaining('Which currency?') }]);
  expect(box.read('.codex-longrun/blockers.md')).toContain('Which currency?');
  expect(await box.longrun('run')).toMatchObject({ exit: 3, error: { code: 'STILL_BLOCKED' } });

  expect(await box.longrun('run', '--note', 'Euros.')).toMatchObject({ exit: 0, iterations: 2 });
  expect(box.prompt(2)).toContain('Euros.');
  expect(box.read('.codex-longrun/decisions.md')).toContain('Euros.');
});

test('the report names a protected file that still stands changed', async () => {
  const box = await longrunBox(`${FIX} write('.env', 'MODE=loose');`);
  await box.supervise('--max-iterations', '1');

  expect((await box.cli(['longrun', 'report'])).stdout).toMatch(/What needs you[\s\S]*Violation: \.env/);
});
