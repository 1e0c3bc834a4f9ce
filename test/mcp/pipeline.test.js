import fs from 'node:fs';
import { expect, test } from 'vitest';
import { connect } from '../support/mcp.js';
import { OWN_FILE, pipelineBox } from '../support/pipeline.js';
import { BIN, until } from '../support/sandbox.js';

const server = (box) => connect(box, { command: process.execPath, args: [BIN, 'mcp', '--pipeline'], env: box.env });

const PLAN = {
  title: 'Two files',
  tasks: ['first', 'second'].map((id, index) => ({
    id,
    title: `Write ${id}`,
    scope: [`src/${id}.txt`],
    steps: ['Write it'],
    criteria: ['It is there'],
    checks: [`test -f src/${id}.txt`],
    dependencies: index === 0 ? [] : ['first'],
  })),
};

test('the official client takes an idea to delivered through v1_ tools alone', { timeout: 240_000 }, async () => {
  const box = pipelineBox({ pipeline: { approval: 'delegated', planner: 'planner' } });
  box.worker(`report({ report: ${JSON.stringify(JSON.stringify(PLAN))} });`, 'planner');
  const { call, refusal } = await server(box);

  expect((await call('v1_get_agent_guide', { section: 'quick-start' })).guide).toContain('v1_register_project');
  const { project_id } = await call('v1_register_project', { working_directory: box.repo, name: 'sums' });
  expect(await call('v1_list_projects', {})).toMatchObject({ projects: [{ project_id, name: 'sums' }] });

  const { session_id } = await call('v1_start_ideation', { project_id, prompt: 'Two files, please.' });
  await until(async () => !(await call('v1_get_ideation_status', { session_id })).in_progress);
  expect((await call('v1_get_attention_items', {})).plans).toMatchObject([{ kind: 'draft', session_id }]);

  const { tasks } = await call('v1_accept_plan_and_schedule', { session_id });
  const ids = tasks.map(({ task_id }) => task_id);
  expect((await call('v1_resume_scheduling', { session_id })).tasks.map(({ task_id }) => task_id)).toEqual(ids);
  expect(await call('v1_get_task_detail', { task_id: ids[1] })).toMatchObject({
    blocked_by: [{ title: 'Write first' }],
  });

  const addition = { session_id, title: 'Third', steps: ['Write it'], acceptance_criteria: ['It is there'] };
  await call('v1_append_task_to_plan', { ...addition, depends_on_task_ids: [ids[1]] });

  for (const title of ['Write first', 'Write second', 'Third']) {
    const { task_id, version } = await until(
      async () => (await call('v1_get_attention_items', { project_id })).pending_approvals[0],
    );
    expect(await call('v1_get_review_summary', { task_id })).toMatchObject({ title, review: { worker: 'critic' } });
    expect((await call('v1_get_task_diff', { task_id })).modified_files).toHaveLength(1);
    expect(await call('v1_get_task_steps', { task_id })).toMatchObject({ steps: [{ status: 'completed' }] });

    expect(await refusal('v1_approve_review', { task_id })).toMatchObject({ code: 'REASON_REQUIRED' });
    await call('v1_create_task_note', { task_id, note: 'The diff is right.' });
    expect(await refusal('v1_approve_review', { task_id, version: version - 1 })).toMatchObject({ code: 'TASK_MOVED' });
    expect(await call('v1_approve_review', { task_id, version })).toEqual({
      success: true,
      task_id,
      title,
      new_status: 'approved',
    });
  }

  await until(async () => (await call('v1_get_session_tasks', { session_id })).delivery_status === 'delivered');
  expect(box.git('ls-files', 'src/*.txt').split('\n')).toEqual(['src/first.txt', 'src/second.txt', 'src/third.txt']);
  expect(await call('v1_get_recent_events', { event_type: 'plan:delivered' })).toMatchObject({
    events: [{ session_id, commit_sha: box.git('rev-parse', 'main'), target_branch: 'main', project_title: 'sums' }],
  });
  expect(await call('v1_batch_task_status', { task_ids: [ids[0], 'nothing'] })).toMatchObject({
    tasks: [{ status: 'merged' }],
    not_found: ['nothing'],
  });
  expect(await call('v1_get_project_status', { project_id })).toMatchObject({
    task_counts: { merged: 3 },
    approval: 'delegated',
  });
  expect((await call('v1_get_merge_pipeline', { project_id })).merged).toHaveLength(3);
  expect((await call('v1_get_task_detail', { task_id: ids[0] })).notes.at(-1)).toMatchObject({
    action: 'approve',
    by: 'test-lead over MCP',
    text: 'The diff is right.',
  });
  expect(await refusal('v1_append_task_to_plan', { ...addition, title: 'Late' })).toMatchObject({
    code: 'PLAN_CLOSED',
  });
  await box.idle();
});

test('approvals and escalations are delegated separately', async () => {
  const box = pipelineBox({
    pipeline: { approval: 'human' },
    work: OWN_FILE,
    review: "if (task === 'b') verdict = { status: 'blocked' };",
  });
  const { call, refusal } = await server(box);
  const { project_id } = await call('v1_register_project', { working_directory: box.repo });
  const { tasks } = await call('v1_schedule_contracts', { project_id, contracts: [box.task('a'), box.task('b')] });
  const [a, b] = tasks.map(({ task_id }) => ({ task_id, reason: 'I have read it.' }));
  await box.idle();

  expect(await call('v1_get_execution_capacity', { project_id })).toEqual({ used: 0, max: 2, available: 2 });
  expect(await refusal('v1_approve_review', a)).toMatchObject({ code: 'NEEDS_PERSON' });
  expect(await refusal('v1_retry_task', a)).toMatchObject({
    code: 'WRONG_STATE',
    hint: expect.stringContaining('approve'),
  });

  box.settings({ approval: 'delegated' });
  await call('v1_approve_review', a);
  for (const [tool, more] of [
    ['v1_approve_review'],
    ['v1_cancel_task'],
    ['v1_resolve_escalation', { resolution: 'approve' }],
  ])
    expect(await refusal(tool, { ...b, ...more })).toMatchObject({ code: 'NEEDS_PERSON' });
  await box.idle();

  box.settings({ escalations: 'delegated' });
  await call('v1_resolve_escalation', { ...b, resolution: 'approve' });
  await box.idle();
  expect(await call('v1_get_pipeline_overview', { project_id })).toMatchObject({ delivery_status: 'delivered' });
});

test('the guide has every section, and names only tools that exist', async () => {
  const box = pipelineBox();
  const { client, call, refusal } = await server(box);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  const { guide, sections } = await call('v1_get_agent_guide', {});

  expect(sections.join(' ')).toBe(
    'quick-start state-machine decisions events recovery dos-donts cross-project pipeline',
  );
  expect(guide.match(/v1_\w+/g).filter((name) => !names.includes(name))).toEqual([]);
  expect(await refusal('v1_get_task_detail', { task_id: 'nothing' })).toMatchObject({
    tool: 'v1_get_pipeline_overview',
  });
  expect((await (await connect(box)).client.listTools()).tools.filter(({ name }) => name.startsWith('v1_'))).toEqual(
    [],
  );
});

test('resuming tries a blocked landing again while the scheduler is busy with another plan', async () => {
  const box = pipelineBox({ work: `if (task === 'slow') await waitFor('go'); ${OWN_FILE}` });
  const { planId: session_id } = await box.add('a');
  await box.pipeline('add', box.task('slow'), '--new-plan');
  box.write('src/a.txt', 'in the way');
  const { call } = await server(box);
  const { pid } = await box.pipeline('run', '--detach');
  await until(async () => (await box.pipeline('attention')).items.some(({ kind }) => kind === 'landing'));

  fs.rmSync(box.path('src/a.txt'));
  await call('v1_resume_scheduling', { session_id });

  await until(async () => (await call('v1_get_session_tasks', { session_id })).delivery_status === 'delivered');
  expect(box.read('src/a.txt')).toBe('a1');
  expect(await box.pipeline('status')).toMatchObject({ schedulerPid: pid, tasks: [{ status: 'executing' }] });

  box.signal('go');
  await box.idle();
});
