// What the terminal, the report, the handoff, MCP and the board's routes each say of the same run.
import { expect, test } from 'vitest';
import { BEND, FIX, HEADER, project, put, RIGHT } from '../proof/project.js';
import { openBoard } from '../support/board.js';
import { connect } from '../support/mcp.js';

async function viewsOf(box, { runId }) {
  const printed = async (...args) => (await box.cli(args)).stdout;
  const [lead, board] = [await connect(box), await openBoard(box)];

  return {
    lead,
    board,
    terminal: await printed('await', runId),
    list: await printed('status'),
    report: await printed('report', runId),
    handoff: await printed('handoff', runId),
    mcp: await lead.raw('await_task_execution_result', { runId }),
    need: (await board.needs())[0],
  };
}

test('proved work has its sentence everywhere, and is under 2 KB over MCP', async () => {
  const box = project(FIX + put('test/more.test.js', `${HEADER}test('more', () => {});`));
  const result = await box.attempt();
  const { terminal, report, handoff, mcp, need } = await viewsOf(box, result);

  expect(result.proof.summary).toMatch(/^1 failing test now passes; .+the old tests pass on the new code$/);
  for (const text of [terminal, report, handoff, mcp.content[0].text, need.reason]) {
    expect(text.replace(/\s+/g, ' ')).toContain(result.proof.summary);
    expect(text).not.toMatch(/held/i);
  }
  expect(mcp.structuredContent.proof).toEqual({ verdict: 'proved', summary: result.proof.summary });
  expect(Buffer.byteLength(JSON.stringify(mcp))).toBeLessThan(2000);
});

test('a bent test is shown as held everywhere, beside its edit, and `changes_tests` releases it', async () => {
  const manyNewTests = put('test/a.test.js', `${HEADER}${"test('new', () => {});\n".repeat(60)}`);
  const box = project(BEND + manyNewTests + put('README.md', 'No test.\n'));
  const result = await box.attempt();
  const { lead, board, terminal, list, report, handoff, mcp, need } = await viewsOf(box, result);

  expect(terminal).toMatch(/^● HELD · TESTS_WEAKENED.+Old tests +adds\n.+To release.+Next.+--note/s);
  expect(report).toMatch(/Not accepted.+held for a look.+- `adds`\n\n```diff.+## To release the hold/s);
  for (const text of [terminal, report]) {
    expect(text).toContain("+test('adds', () => assert.equal(sum(2, 3), -1));");
    expect(text.split('The work passes only with')).toHaveLength(2);
    expect(text).toMatch(/note.+changes_tests.+reviewer/s);
    expect(text).not.toContain('No test.');
  }
  expect(list).toContain('SUCCESS (held)');
  expect(handoff).toMatch(/SUCCESS, held for a look.+Hold TESTS_WEAKENED/s);
  expect(mcp.structuredContent).toMatchObject({
    proof: { verdict: 'held', broken: ['adds'] },
    next: { advice: expect.stringMatching(/read_diff.+accept_run with a note.+draft_retry/) },
  });
  expect((await lead.call('show_task', { task: 'sum', workspace: box.repo })).history).toMatchObject([{ held: true }]);
  expect(need.reason).toContain('held for a look');
  const { files } = await board.ask(`/runs/${result.runId}/test-diff`);
  expect(files.map(({ path }) => path)).toEqual(['test/sum.test.js', 'test/a.test.js']);

  const listed = await box.attempt({ task_type: 'validation', worker: 'none', changes_tests: ['test/sum.test.js'] });
  expect((await box.json(['accept', listed.runId])).report).not.toContain('To release');
});

test('a task that is done already is not shown as a plain failure or as a question', async () => {
  const box = project('', { 'src/sum.js': RIGHT });
  const { terminal, list, report, handoff, mcp, need } = await viewsOf(box, await box.attempt());

  expect(terminal).toMatch(/^● NO_CHANGE · may be done already.+no attempt used/s);
  for (const text of [list, report, handoff, mcp.structuredContent.next.advice, need.reason])
    expect(text).toContain('may be done already');
  expect(handoff).not.toContain('question');
});

test('a check that passes with known failures says so', async () => {
  const box = project(FIX, { 'test/other.test.js': `${HEADER}test('is unfinished', () => assert.fail());\n` });
  const { terminal, report, handoff, mcp } = await viewsOf(
    box,
    await box.attempt({ known_failures: ['is unfinished'] }),
  );

  expect(terminal).toMatch(/Checks +✔ .+with known failures/);
  for (const text of [report, handoff]) expect(text).toContain('passed, with known failures');
  expect(mcp.structuredContent.commands).toMatchObject([{ exitCode: 1, knownFailures: true }]);
});

test('a dry run marks the checks that run once and those that are held out', async () => {
  const box = project(FIX);
  box.write('../hidden/more.test.js', '');
  const verify = [
    'true',
    { command: 'make deploy', once: true },
    { command: 'node --test', holdout: box.path('../hidden') },
  ];

  const { stdout } = await box.cli(['dispatch', box.contract({ verify }), '--dry-run']);

  expect(stdout).toMatch(/Checks +true\n +make deploy {2}\(runs once.+\n +node --test {2}\(held out/);
});
