// What is particular to the pipeline's budget. The rest is in ../invariants.test.js.
import { expect, test } from 'vitest';
import { connect } from '../../support/mcp.js';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';
import { BIN } from '../../support/sandbox.js';

const SPENDS = "print({ event: 'usage', input: 500, output: 100, costUsd: 0.6 });";
const costly = (options) => pipelineBox({ work: `${SPENDS} ${OWN_FILE}`, review: SPENDS, ...options });
const statesOf = ({ tasks }) => tasks.map(({ status }) => status);

test('at the budget a reviewed task still merges, the next waits, and the plan is delivered over budget', async () => {
  const box = costly();
  await box.add('a', ['b', { depends_on: ['a'] }]);

  const stopped = await box.pipeline('run', '--max-cost', '1');
  expect([stopped.exit, statesOf(stopped), stopped.attention]).toEqual([124, ['merged', 'ready'], []]);
  const again = await box.cli(['pipeline', 'run', '--max-cost', '1']);
  expect([again.code, box.hasRun('b', 'implementation', 1)]).toEqual([124, false]);
  expect(again.stdout).toContain('BUDGET_REACHED: $1.20 spent, of at most $1.00.');

  expect(await box.pipeline('run', '--max-cost', '2')).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
});

test('a detached scheduler keeps to the budget, as does one that MCP starts, until it is given a larger one', async () => {
  const box = costly();
  const { planId: session_id } = await box.add('a');
  const { call } = await connect(box, { command: process.execPath, args: [BIN, 'mcp', '--pipeline'], env: box.env });
  const statesWhenIdle = async () => {
    await box.idle();
    return statesOf(await box.pipeline('status'));
  };

  expect(await box.pipeline('run', '--detach', '--max-tokens', '500')).toMatchObject({ exit: 0 });
  expect(await statesWhenIdle()).toEqual(['pending_review']);
  await call('v1_resume_scheduling', { session_id });
  expect(await statesWhenIdle()).toEqual(['pending_review']);

  await call('v1_resume_scheduling', { session_id, max_tokens: 1000 });
  expect(await statesWhenIdle()).toEqual(['merged']);

  // The budget ended with its plan.
  const { planId } = await box.add('b');
  await call('v1_resume_scheduling', { session_id: planId });
  expect(await statesWhenIdle()).toEqual(['merged']);
});

test('a review that meets an outage at the budget is not escalated', async () => {
  const box = costly();
  const outage = {
    type: 'result',
    is_error: true,
    api_error_status: 529,
    result: 'Overloaded',
    total_cost_usd: 3,
    usage: { input_tokens: 5, output_tokens: 5 },
  };
  const command = [process.execPath, '-e', `console.log('${JSON.stringify(outage)}')`, '--'];
  box.configure({ workers: { critic: { kind: 'claude', command } } });
  await box.add('a');

  const stopped = await box.pipeline('run', '--max-cost', '1');
  expect([stopped.exit, statesOf(stopped)]).toEqual([124, ['reviewing']]);
});

test('a run with no flags keeps to the stored budget, and --max-cost 0 lifts it', async () => {
  const box = costly();
  await box.add('a');
  expect(await box.pipeline('run', '--max-cost', '0.5')).toMatchObject({ exit: 124 });

  const plain = await box.pipeline('run');
  expect([plain.exit, statesOf(plain)]).toEqual([124, ['pending_review']]);
  expect(await box.pipeline('run', '--max-cost', '0')).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
});

test('at the budget an approved task is merged, although a stopped task still counts as active', async () => {
  const box = costly({ work: `${SPENDS} if (process.env.AGENTCTL_TASK_ID === 'a') { ${OWN_FILE} }` });
  box.settings({ approval: 'human', concurrency: 1 });
  await box.add('a', 'b');

  const stopped = await box.pipeline('run', '--max-cost', '1.5');
  expect([stopped.exit, statesOf(stopped)]).toEqual([124, ['review_passed', 'executing']]);
  await box.pipeline('approve', 'a');

  expect(statesOf(await box.pipeline('run'))).toEqual(['merged', 'executing']);
});
