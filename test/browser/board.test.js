import fs from 'node:fs';
import { expect, test } from 'vitest';
import * as proof from '../proof/project.js';
import { openBoard } from '../support/board.js';
import { OWN_FILE, pipelineBox } from '../support/pipeline.js';
import { FIX, FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';
import { excessWidth, PHONE, tabTo, visit } from './visit.js';

test('a run is followed live, from an empty board to its verdict', async () => {
  const box = sandbox();
  box.worker(`console.log('Reading the sum'); await waitFor('go'); console.log('Writing it'); await waitFor('end');
    write('src/sum.js', 'export const sum = (a, b) => a * b;\\n'); write('test/new.test.js', '// more\\n');
    answer({ summary: 'All is well.', modifiedFiles: ['src/sum.js'], commands: [{ command: 'node test/sum.test.js', exitCode: 0 }] });`);
  const page = await visit((await openBoard(box)).url);
  await page.sees('Nothing needs you');
  await page.link('Runs').click();
  await page.sees('No runs yet');

  await box.dispatch({ scope: ['src/**', 'test/**'] });
  await page.sees('Reading the sum');
  await page.link('Fix the sum').click();
  box.signal('go');
  await page.sees('Writing it', '[role=log]');
  box.signal('end');

  await page.sees('FAILED · CHECK_FAILED');
  await page.sees('hashes verified');
  await page.sees('2 + 3 is not 5', '.panels');
  await page.sees('a * b', '.diff');
  const commands = page.getByRole('row', { name: /^Commands/ }).getByRole('cell');
  expect(await commands.allTextContents()).toEqual(['node test/sum.test.js exit 0', 'node test/sum.test.js exit 1']);
  expect(await page.locator('.diff .path').allTextContents()).toEqual(['test/new.test.js', 'src/sum.js']);
});

test('held work shows its old tests beside their edits, and a note releases it', async () => {
  const box = proof.project(proof.BEND);
  await box.attempt();
  const page = await visit((await openBoard(box)).url);
  await page.sees('held for a look');
  await page.link('Review the diff').click();

  await page.sees('HELD', '.timeline');
  await page.sees('adds', '.proof .bullets');
  await page.sees('sum(2, 3), -1', '.proof .diff');
  await page.sees('To release it');
  await page.sees('TESTS_WEAKENED', '.proof');

  await page.getByRole('button', { name: 'Accept' }).click();
  await page.keyboard.press('Control+Enter');
  await page.sees('say why in the note, and press Accept again', 'dialog');
  await page.locator('dialog textarea').fill('It is meant to subtract.');
  await page.keyboard.press('Control+Enter');
  await page.sees('accepted', '.heading');
  expect(await page.getByText('To release it').count()).toBe(0);
});

test("a task's page shows a review's findings, changed files and a broken seal", async () => {
  const box = proof.project(proof.FIX);
  const { resultArtifact } = await box.attempt();
  const page = await visit(`${(await openBoard(box)).url}#/tasks/1`);

  box.worker("report({ findings: [{ severity: 'critical', message: '<b>It overflows.</b>' }] });");
  await box.run({ task_type: 'review' });
  await page.sees('1 finding to fix', '.timeline');
  await page.sees('<b>It overflows.</b>', '.card');
  expect(await page.locator('.timeline').getByText('SUCCESS').count()).toBe(1);
  await page.link(/Needs you/).click();
  await page.sees('a review has 1 critical finding');

  box.write('src/sum.js', `${proof.RIGHT}// Mine.\n`);
  await page.link('Review the diff').click();
  await page.sees('This result is out of date');
  expect(await page.locator('main').getByRole('button').allTextContents()).toEqual([
    'Check again',
    'Request changes',
    'Close task',
  ]);

  fs.appendFileSync(resultArtifact, ' ');
  await page.reload();
  await page.sees('The seal is broken');
  expect(await page.locator('main').textContent()).not.toMatch(/agentctl accept|Proof/);
});

test("a task's page shows the warnings of a run that failed", async () => {
  const box = proof.project("fs.rmSync('test/old.test.js');", { 'test/old.test.js': proof.SUM_TESTS });
  await box.attempt();
  const page = await visit(`${(await openBoard(box)).url}#/tasks/1`);

  await page.sees('CHECK_FAILED', '.timeline');
  expect(await page.locator('.notice.warn').textContent()).toContain('TESTS_LOOK_WEAKER');
});

test('a task is approved through to merged, by keyboard alone', async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  await box.add('a');
  await box.go();
  const page = await visit((await openBoard(box)).url);
  await page.sees('Review the diff');
  let sendDiff;
  const diffMayGo = new Promise((resolve) => {
    sendDiff = resolve;
  });
  await page.route('**/diff', (route) => diffMayGo.then(() => route.continue()));

  await tabTo(page, 'Review the diff');
  await page.keyboard.press('Enter');
  const approve = (disabled) => page.getByRole('button', { name: 'Approve', disabled }).waitFor();
  await approve(true);
  await tabTo(page, 'Approve');
  await page.keyboard.press('Enter');
  expect(await page.getByRole('dialog').count()).toBe(0);

  sendDiff();
  await page.sees('a1', '.diff');
  await approve(false);
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.type('Looks right.');
  await page.keyboard.press('Control+Enter');

  await page.sees(/^merged$/, '.heading');
  await page.sees('Looks right.', '.timeline');
  await box.idle();
  expect(box.read('src/a.txt')).toBe('a1');
});

test("a task's page warns of what its worktree held and the merge will not", async () => {
  const work = `${OWN_FILE} write('src/notes.local', '');`;
  const box = pipelineBox({ files: { '.gitignore': '*.local\n' }, pipeline: { approval: 'human' }, work });
  await box.add('a');
  await box.go();

  const page = await visit(`${(await openBoard(box)).url}#/plan-tasks/${(await box.show('a')).id}`);

  await page.sees('a1', '.diff');
  expect(await page.locator('.notice.warn').textContent()).toContain('Git ignores src/notes.local');
});

test('a half-typed note and the focus outlast live updates, and what has changed meanwhile is not approved', async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  await box.add('a');
  await box.go();
  const page = await visit(`${(await openBoard(box)).url}#/plan-tasks/${(await box.show('a')).id}`);
  const approve = page.locator('main').getByRole('button', { name: 'Approve' });
  await approve.click();
  await page.getByRole('textbox').pressSequentially('Looks ');

  await box.pipeline('request-changes', 'a', 'Again.');
  await box.go();
  await page.sees('a2', '.diff');
  await page.keyboard.type('right.');
  await page.keyboard.press('Control+Enter');
  await page.sees('has moved on meanwhile', 'dialog');
  expect((await box.show('a')).status).toBe('review_passed');

  await page.keyboard.press('Escape');
  await page.locator('dialog').waitFor({ state: 'detached' });
  await approve.click();
  expect(await page.getByRole('textbox').inputValue()).toBe('Looks right.');
});

test('a refusal that a note overcomes names the button, and the note then gets the work accepted', async () => {
  const box = sandbox();
  box.worker(`${FIX} fs.rmSync('test/old.test.js'); answer();`);
  box.write('test/old.test.js', "import assert from 'node:assert';\nassert.ok(true);\n");
  const { runId } = await box.run({ scope: ['src/**', 'test/**'] });
  const page = await visit(`${(await openBoard(box)).url}#/runs/${runId}`);

  await page.locator('main').getByRole('button', { name: 'Accept' }).click();
  await page.getByRole('textbox').press('Control+Enter');
  await page.sees('say why in the note, and press Accept again', 'dialog');
  expect(await page.locator('dialog').textContent()).not.toContain('--note');

  await page.getByRole('textbox').fill('That test was obsolete.');
  await page.keyboard.press('Control+Enter');
  await page.sees('is accepted', '.toast');
});

test("markup in a worker's summary, file names, diff and output is inert", async () => {
  const markup = '<img src=x onerror="window.hit=1"><script>window.hit=1</script>';
  const box = sandbox();
  box.worker(`const markup = ${JSON.stringify(markup)}; console.log(markup); ${FIX} write('src/<img src=y>.js', markup);
    answer({ summary: markup, limitations: [markup] });`);
  const { runId } = await box.run({ body: '# Fix it\n' });
  const page = await visit(`${(await openBoard(box)).url}#/runs/${runId}`);
  const expectInert = async () => {
    expect(await page.locator('body img, body script').count()).toBe(0);
    expect(await page.evaluate(() => window.hit)).toBeUndefined();
  };

  await page.getByText('The end of the log').click();
  for (const part of ['.compare', '.diff', '.bullets', 'pre']) await page.sees(markup, part);
  await page.sees('src/<img src=y>.js', '.diff');
  await expectInert();

  await page.link('core/sum').click();
  await page.sees(markup, '.timeline');
  await expectInert();
});

test('a request without the token is refused, also after a visit with it', async () => {
  const board = await openBoard(sandbox());
  const page = await visit(board.url);
  await page.sees('Nothing needs you');

  expect(await page.evaluate(async () => (await fetch('/api/runs')).status)).toBe(401);
  expect((await page.goto(board.origin)).status()).toBe(401);
  expect(await page.textContent('body')).toContain('TOKEN_REFUSED');
  expect(await page.context().cookies()).toEqual([]);
});

test('the page says when it has lost the board, catches up by itself, and tells of a new start', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const board = await openBoard(box);
  const page = await visit(`${board.url}#/runs`);
  await page.sees('Live', 'header');

  board.child.kill('SIGSTOP');
  await box.run();
  await page.sees('Reconnecting', 'header');
  board.child.kill('SIGCONT');
  await page.sees('Live', 'header');
  await page.sees('SUCCESS', 'table');

  board.child.kill('SIGINT');
  await board.ended;
  await openBoard(box, '--port', String(board.port));
  await page.sees('The board was started anew', 'header');
  await page.sees('SUCCESS', 'table');
});

test('no view is wider than a phone', async () => {
  const long = 'long'.repeat(40);
  const box = pipelineBox({
    pipeline: { approval: 'human' },
    work: `print({ event: 'usage', input: 9, output: 1, costUsd: 1 }); write('src/a.txt', '${long}'); write('src/${long}', '');`,
  });
  await box.add(['a', { title: long }], ['b', { depends_on: 'a' }], ['c', { depends_on: 'b' }]);
  await box.go();
  const board = await openBoard(box);
  const { runId, taskRef } = (await board.ask('/runs?taskType=implementation')).runs[0];
  const page = await visit(board.url, PHONE);

  const views = {
    '': '.need',
    runs: '.runs',
    [`runs/${runId}`]: '.line',
    plans: '.graph',
    [`tasks/${taskRef}`]: '.line',
    cost: '.chart',
    [`plan-tasks/${(await box.show('a')).id}`]: '.line',
  };
  for (const [view, part] of Object.entries(views)) {
    await page.goto(`${board.url}#/${view}`);
    await page.locator(part).first().waitFor();
    expect(await excessWidth(page), view).toBeLessThanOrEqual(0);
  }
});
