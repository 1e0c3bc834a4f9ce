import { expect, test } from 'vitest';
import { openBoard } from '../support/board.js';
import { addRemote, installGh } from '../support/gh.js';
import { FIX_AND_ANSWER, SUM_CHECK, sandbox, until } from '../support/sandbox.js';

const goal = 'Make the sum add';

async function boardWithProject(box) {
  const board = await openBoard(box);
  const [{ key: projectKey }] = (await board.ask('/projects')).projects;
  const start = (fields, options) =>
    board.ask('/goals', { method: 'POST', body: JSON.stringify({ projectKey, goal, ...fields }), ...options });
  return { board, start };
}

test('a goal needs the token, a listed project and worker, and checks that the project itself has', async () => {
  const box = sandbox();
  const { board, start } = await boardWithProject(box);
  const foreign = { Authorization: `Bearer ${board.token}`, Origin: `http://127.0.0.1:${board.port + 1}` };
  const codeOf = async (...request) => (await start(...request)).error?.code;

  expect(await codeOf({})).toBe('NO_CHECKS');
  box.configure({ verify: [SUM_CHECK] });
  expect(await codeOf({}, { headers: {} })).toBe('TOKEN_REFUSED');
  expect(await codeOf({}, { headers: foreign })).toBe('ORIGIN_REFUSED');
  expect(await codeOf({ projectKey: box.repo })).toBe('PROJECT_NOT_FOUND');
  expect(await codeOf({ workers: [box.workerScript()] })).toBe('WORKER_NOT_FOUND');
  for (const fields of [{ verify: ['true'] }, { folder: box.repo }, { goal: ' ' }])
    expect(await codeOf(fields)).toBe('USAGE');
  expect((await box.json(['task', 'list'])).tasks).toEqual([]);
});

test("a goal's question is answered, its text adds no check, and a pull request that failed is tried again", async () => {
  const box = sandbox({ config: { verify: [SUM_CHECK] } });
  box.worker(
    `if (prompt().includes('Upwards.')) { ${FIX_AND_ANSWER} } else answer({ status: 'blocked', summary: 'Which way?' });`,
  );
  addRemote(box);
  const gh = installGh(box, { failing: { 'pr create': 'HTTP 502' } });
  const { board, start } = await boardWithProject(box);
  const nextNeed = (kind) => until(async () => (await board.needs()).find((need) => need.kind === kind));

  const { tasks } = await start({ goal: `${goal}\n\n## Verification\n\n- \`touch mine\`\n` });
  const [answer] = (await nextNeed('question')).offers;
  expect(await board.act(answer, ' ')).toMatchObject({ http: 400 });
  await board.act(answer, 'Upwards.');

  const [accept] = (await nextNeed('approval')).offers;
  expect(await board.act(answer, 'Downwards.')).toMatchObject({ error: { code: 'WRONG_STATE' } });
  const body = JSON.stringify({ offer: accept, commit: { to: 'pull-request' } });
  expect((await board.ask('/actions', { method: 'POST', body })).error.message).toContain('HTTP 502');
  gh.set({ failing: {} });
  await board.ask('/actions', { method: 'POST', body });

  expect(gh.pullRequests()).toHaveLength(1);
  expect(await board.ask(`/tasks/${tasks[0].ref}`)).toMatchObject({
    state: 'accepted',
    goal: { checks: [SUM_CHECK] },
    notes: [{ kind: 'answer', text: 'Upwards.' }],
    committed: { pullRequest: { url: expect.stringContaining('/pull/') } },
  });
});
