import { expect, test, vi } from 'vitest';
import { historyOf } from '../../../src/attempts/history.ts';
import { taskStatusOf } from '../../../src/attempts/task-state.ts';
import { acceptPlan } from '../../../src/flows/pipeline/ideation/accept.ts';
import { draftNeedOf, sessionOf } from '../../../src/flows/pipeline/ideation/draft-state.ts';
import { sendMessage, skipVerification } from '../../../src/flows/pipeline/ideation/requests.ts';
import { registerProject } from '../../../src/flows/pipeline/projects.ts';
import { draftAttentionItems } from '../../../src/flows/pipeline/views/attention.ts';
import { isLocked } from '../../../src/ledger/locks.ts';
import { getDraft } from '../../../src/ledger/pipeline/ideation.ts';
import { branchesOf, getPlan, updatePlan } from '../../../src/ledger/pipeline/plans.ts';
import { tasksOfPlan } from '../../../src/ledger/pipeline/tasks.ts';
import { allRuns } from '../../../src/ledger/runs.ts';
import { BIN, sandbox, until } from '../../support/sandbox.js';
import { BLOCK, OBJECT, PASS, planning, propose, TASKS, task } from './ideation-support.js';

const CLIENT = { by: 'a test', via: 'mcp' };
const runTaskStates = () => [...new Set(allRuns().map((run) => taskStatusOf(historyOf(run)).state))];
const needs = () => draftAttentionItems().map(({ plan }) => draftNeedOf(sessionOf(plan.id)).why);

test('an idea becomes a verified plan across two projects, and accepting it three times makes its tasks once', async () => {
  const { box, call, pipeline, events } = planning({
    planner: propose([...TASKS, task('client', { project: 'web', depends_on: 'sum' })]),
  });
  const web = registerProject(sandbox().repo, 'web');
  box.write('.env', 'API_TOKEN=hunter2hunter2hunter2\n');

  const { code, stdout } = await box.cli(['pipeline', 'ideate', 'Fix the sum with hunter2hunter2hunter2']);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /docs \(Do docs\)[\s\S]*After +sum \(Do sum\)[\s\S]*Verification +verified[\s\S]*pipeline accept/,
  );
  expect(await box.signalled('planner-1')).toContain(`\`${web.id}\`: web`);
  expect(await box.signalled('critic-1')).toContain('All about client.');
  expect(needs()).toEqual(['ready']);
  expect(draftAttentionItems(web.id)).toEqual([]);

  const { session_id } = await pipeline('plan');
  const { waves, critical_path } = await call('analyze_dependencies', { session_id });
  expect(waves.map((wave) => wave.map(({ task_id }) => task_id))).toEqual([['sum'], ['docs', 'client']]);
  expect(critical_path.map(({ title }) => title)).toEqual(['Do sum', 'Do docs']);

  const [one, other] = await Promise.all([acceptPlan(session_id, CLIENT), acceptPlan(session_id, CLIENT)]);
  const again = await box.cli(['pipeline', 'accept']);
  expect(other.tasks).toEqual(one.tasks);
  expect(again.stdout).toContain(`task-${one.tasks[0].id} (Do sum)`);
  expect(again.stdout).toContain('agentctl pipeline run');
  expect(tasksOfPlan(session_id).map(({ status }) => status)).toEqual(['ready', 'blocked', 'blocked']);
  expect(branchesOf(session_id).map(({ projectId }) => projectId)).toContain(web.id);

  expect(
    events()
      .map(({ event_type }) => event_type)
      .filter((type) => type.startsWith('ideation:')),
  ).toEqual(
    ['session_created', 'auto_propose_sent', 'plan_created', 'proposals_ready', 'verified', 'session_accepted'].map(
      (name) => `ideation:${name}`,
    ),
  );
  expect(JSON.stringify(events())).not.toContain('hunter2');
  expect(runTaskStates()).toEqual(['closed']);
  expect(needs()).toEqual([]);
  await expect(call('send_ideation_message', { session_id, message: 'More' })).rejects.toMatchObject({
    code: 'PLAN_ACCEPTED',
  });
});

test('faults go back to the planner three times, and the plan can then be taken up again', async () => {
  const faulty = [
    task('a', { dependencies: ['b'], scope: ['../x'] }),
    task('b', { dependencies: ['a', 'z'], checks: [] }),
  ];
  const { box, pipeline, turns, events } = planning({ planner: `if (turn <= 3) ${propose(faulty)} else ${propose()}` });

  const failed = await pipeline('ideate', 'Fix the sum');
  expect(failed).toMatchObject({ exit: 3, agent_status: 'idle', version: 0, failure: { code: 'PLAN_INVALID' } });
  expect([turns('planner'), turns('critic')]).toEqual([3, 0]);
  expect(await box.signalled('planner-2')).toMatch(/outside the workspace[\s\S]*no checks[\s\S]*"z"[\s\S]*a -> b -> a/);
  expect(events('ideation:auto_propose_failed')).toMatchObject([{ error: expect.stringContaining('cycle') }]);
  expect(needs()).toEqual(['failure']);

  expect(await pipeline('ideate', '--plan', failed.session_id)).toMatchObject({ exit: 0, version: 1, failure: null });
});

test('a question waits for its answer, which the planner then sees beside it', async () => {
  const { box, pipeline, events } = planning({ planner: `if (turn === 1) ${BLOCK} else ${propose()}` });

  const asked = await pipeline('ideate', 'Fix the sum');
  expect(asked).toMatchObject({ exit: 3, agent_status: 'waiting_for_input', question: 'Integers or floats?' });
  expect(needs()).toEqual(['question']);
  expect(events('ideation:question')).toMatchObject([{ session_id: asked.session_id }]);
  expect(await pipeline('run')).toMatchObject({ exit: 3, attention: [{ kind: 'draft' }] });
  await expect(acceptPlan(asked.session_id, CLIENT)).rejects.toMatchObject({ code: 'PLAN_NOT_VERIFIED' });

  const answered = await pipeline('ideate', '--plan', asked.session_id, 'Only floats');
  expect(answered).toMatchObject({ exit: 0, agent_status: 'idle', question: null, verification_status: 'verified' });
  expect(await box.signalled('planner-2')).toMatch(/Integers or floats\?[\s\S]*Only floats/);
});

test('after five rounds of gaps the plan needs revision, and only a person with a reason can skip that', async () => {
  const { box, pipeline, turns, events } = planning({ critic: OBJECT });

  const { session_id, exit, verification } = await pipeline('ideate', 'Fix the sum');
  expect([exit, turns('planner'), turns('critic')]).toEqual([3, 5, 5]);
  expect(verification).toMatchObject({
    status: 'needs_revision',
    round: 5,
    gaps: [{ severity: 'high', category: 'coverage', description: 'Negatives are left out.' }],
  });
  expect(verification.unsettled_since <= events('ideation:plan_created')[0].timestamp).toBe(true);
  expect(await box.signalled('planner-2')).toContain('Negatives are left out.');
  expect(needs()).toEqual(['gaps']);
  expect(events('ideation:needs_revision')).toMatchObject([{ round: 5 }]);

  expect(await pipeline('accept')).toMatchObject({ exit: 3, error: { code: 'PLAN_NOT_VERIFIED' } });
  expect(() => skipVerification(session_id, { ...CLIENT, reason: 'Fine' })).toThrow('Only a person');
  expect(await pipeline('verify', '--skip')).toMatchObject({ exit: 2 });
  expect(await pipeline('verify', '--skip', '--reason', 'No negatives here')).toMatchObject({
    exit: 0,
    verification: { status: 'skipped', unsettled_since: null, skipped: { reason: 'No negatives here' } },
  });
  expect((await pipeline('accept')).tasks).toHaveLength(2);
});

test('a critic that crashes or gives a malformed answer verifies nothing', async () => {
  const malformed = "print({ summary: 'Bad.', report: 'It is a poor plan.', gaps: ['Negatives'] });";
  const minor = "report({ findings: [{ severity: 'low', message: 'Terse.' }] });";
  const { pipeline, turns } = planning({
    critic: `if (turn === 1) process.exit(1); if (turn === 2) ${malformed} else ${minor}`,
  });

  const crashed = await pipeline('ideate', 'Fix the sum');
  expect(crashed).toMatchObject({ exit: 3, verification_status: 'unverified', failure: { agent: 'critic' } });

  const { exit, verification } = await pipeline('verify');
  expect([exit, turns('planner'), turns('critic')]).toEqual([0, 1, 3]);
  expect(verification).toMatchObject({ status: 'verified', gaps: [{ severity: 'low', category: 'general' }] });
});

test('a killed loop is resumed by the next call, adopts its run, and takes a queued message once', async () => {
  const revised = [task('extra'), task('sum'), task('manual', { title: 'Do docs' })];
  const { box, call, start, settled, turns, project_id } = planning({
    planner: `if (turn === 1) { await waitFor('go'); ${propose()} } else ${propose(revised)}`,
  });

  const session_id = await start({ idempotency_key: 'k' });
  await box.signalled('planner-1');
  expect(await start({ idempotency_key: 'k' })).toBe(session_id);
  await expect(start({ idempotency_key: 'k', prompt: 'Other' })).rejects.toMatchObject({
    code: 'IDEMPOTENCY_KEY_REUSED',
  });
  expect(await call('send_ideation_message', { session_id, message: 'Add an extra' })).toMatchObject({
    queued: true,
    agent_status: 'generating',
    queued_messages: 1,
  });
  await expect(acceptPlan(session_id, CLIENT)).rejects.toMatchObject({ code: 'PLAN_BUSY' });

  process.kill(getDraft(session_id).loopPid, 'SIGKILL');
  await until(() => !isLocked(`ideation-${session_id}`));
  expect(needs()).toEqual(['interrupted']);
  expect((await call('list_ideation_sessions', { project_id })).sessions).toMatchObject([
    { agent_status: 'generating' },
  ]);
  box.signal('go');

  expect(await settled(session_id)).toMatchObject({ version: 2, verification_status: 'verified' });
  expect([turns('planner'), turns('critic')]).toEqual([2, 1]);
  expect((await box.signalled('planner-2')).match(/Add an extra/g)).toHaveLength(1);

  const { proposals } = await call('list_proposals', { session_id });
  expect(proposals.map(({ proposal_id }) => proposal_id)).toEqual([3, 1, 2].map((number) => `${session_id}-${number}`));
  const { messages } = await call('get_ideation_messages', { session_id });
  expect(messages.map(({ role, status }) => `${role} ${status}`)).toEqual([
    'user done',
    'user done',
    'planner done',
    'planner done',
  ]);
});

test('an edit voids the critique that is under way, and a message voids an accept that is', async () => {
  const { box, call, start, settled, events } = planning({ critic: `if (turn === 1) await hang(); ${PASS}` });
  const session_id = await start();
  await box.signalled('critic-1');
  expect(await call('get_plan_verification', { session_id })).toMatchObject({ status: 'reviewing', in_progress: true });

  const proposal_id = `${session_id}-1`;
  const modify = (changes) => call('modify_proposal', { proposal_id, changes });
  await expect(modify({ depends_on: [`${session_id}-2`] })).rejects.toThrow('sum -> docs -> sum');
  await modify({ acceptance_criteria: ['Negatives add up'] });

  expect(await settled(session_id)).toMatchObject({ version: 2, verification_status: 'verified' });
  expect(await box.signalled('critic-2')).toContain('Negatives add up');
  expect(allRuns().map(({ errorCode }) => errorCode)).toEqual([null, 'CANCELLED', null]);
  expect(events('ideation:verified')).toMatchObject([{ version: 2 }]);
  expect(await call('get_proposal_detail', { proposal_id })).toMatchObject({
    acceptance_criteria: ['Negatives add up'],
  });

  expect(await call('trigger_plan_verification', { session_id })).toMatchObject({ status: 'reviewing' });
  await settled(session_id);

  const accepting = acceptPlan(session_id, CLIENT);
  sendMessage(session_id, 'One more thing', CLIENT);
  await expect(accepting).rejects.toThrow('changed while it was being accepted');
  expect([getPlan(session_id).state, tasksOfPlan(session_id)]).toEqual(['draft', []]);
});

test('an interrupted command names the way on, and closing the draft stops its planner', async () => {
  const { box, pipeline } = planning({ planner: 'await hang();' });
  const { child, ended } = box.start(['pipeline', 'ideate', 'Fix the sum']);
  await box.signalled('planner-1');
  child.kill('SIGINT');

  const { code, stderr } = await ended;
  const [, id] = /ideate --plan (\w+)/.exec(stderr);
  expect(code).toBe(5);
  expect(await pipeline('ideate', '--plan', id, '--detach')).toMatchObject({ exit: 0, pid: getDraft(id).loopPid });

  updatePlan(id, { state: 'closed' });
  await until(() => getDraft(id).loopPid === null);
  expect(allRuns().map(({ errorCode }) => errorCode)).toEqual(['CANCELLED']);
  expect(runTaskStates()).toEqual(['closed']);
  await expect(acceptPlan(id, CLIENT)).rejects.toMatchObject({ code: 'PLAN_CLOSED' });
});

test('bad input starts nothing, and a worker can start no plan', async () => {
  const { box, pipeline, start, events } = planning();
  expect(await pipeline('plan')).toMatchObject({ exit: 2, error: { code: 'PLAN_NOT_FOUND' } });
  await expect(start({ prompt: ' ' })).rejects.toThrow('The goal is empty.');

  box.worker(
    `spawn('node', [${JSON.stringify(BIN)}, 'pipeline', 'ideate', 'x', '--json']).stdout.on('data', (text) => signal('said', text)); await hang();`,
  );
  const runId = await box.dispatch();
  expect(await box.signalled('said')).toContain('NESTED_DISPATCH');
  vi.stubEnv('AGENTCTL_RUN_ID', runId);
  await expect(start()).rejects.toMatchObject({ code: 'NESTED_DISPATCH' });
  vi.stubEnv('AGENTCTL_RUN_ID', undefined);

  box.configure({ pipeline: { critic: 'nobody' } });
  await expect(start()).rejects.toMatchObject({ code: 'WORKER_UNKNOWN' });
  expect(events()).toEqual([]);
});
