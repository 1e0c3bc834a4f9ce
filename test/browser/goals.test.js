import { expect, test } from 'vitest';
import { openBoard } from '../support/board.js';
import { FIX, SUM_CHECK, sandbox } from '../support/sandbox.js';
import { excessWidth, PHONE, tabTo, visit } from './visit.js';

test('on a phone, a goal is started, continued with a note and accepted as a commit', async () => {
  const box = sandbox({ config: { verify: [SUM_CHECK] } });
  box.worker(`if (prompt().includes('Also say so')) write('src/why.js', '// It adds.\\n'); else { ${FIX} } answer();`);
  box.write('README.md', 'Mine.\n');
  const page = await visit((await openBoard(box)).url, PHONE);
  const button = (name) => page.locator('main').getByRole('button', { name, disabled: false });

  await page.link('New task').click();
  await page.sees(SUM_CHECK);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Tab');
  await page.keyboard.type('Make the <i>sum</i> add');
  expect(await excessWidth(page)).toBe(0);
  await page.keyboard.press('Control+Enter');

  await page.sees('Make the <i>sum</i> add', 'h1');
  await page.sees('proved', '.proof');
  await button('Continue').waitFor();
  await page.sees('1', 'header .count');
  expect(await excessWidth(page)).toBe(0);
  await tabTo(page, 'Continue');
  await page.keyboard.press('Enter');
  await page.getByRole('textbox').fill('Also say so');
  await page.keyboard.press('Control+Enter');

  await page.sees('Also say so', '.timeline');
  await page.sees('It adds.', '.diff');
  expect(box.git('status', '--short')).toBe(' M README.md');
  await button('Accept').click();
  await page.getByRole('radio', { name: 'Commit it', exact: true }).check();
  await page.keyboard.press('Control+Enter');

  await page.sees('Committed as');
  await page.sees(box.git('rev-parse', '--short=7', 'HEAD'), '.notice');
  expect(box.git('diff', '--name-only', 'HEAD~')).toBe('README.md\nsrc/sum.js\nsrc/why.js');
  expect(box.git('status', '--short')).toBe(' M README.md');
  expect(await page.getByText('Also say so').count()).toBe(1);
  expect(await excessWidth(page)).toBe(0);
});

test('a race is started and compared, and accepting one worker closes the other', async () => {
  const box = sandbox({ config: { verify: [SUM_CHECK] } });
  const costs = (usd) => `print({ event: 'usage', input: 900, output: 100, costUsd: ${usd} });`;
  box.worker(`${costs(0.25)} ${FIX} answer();`);
  box.worker(`${costs(1.5)} write('src/sum.js', 'export const sum = (a, b) => b + a;\\n'); answer();`, 'other');
  const board = await openBoard(box);
  const page = await visit(`${board.url}#/new`);
  const card = (worker) => page.getByRole('article', { name: `make-the-sum-add.${worker}` });

  await page.getByRole('textbox', { name: 'Goal' }).fill('Make the sum add');
  await page.getByRole('checkbox', { name: 'other' }).check();
  await page.getByRole('button', { name: 'Start' }).click();
  await card('other').waitFor();

  await page.link(/Needs you/).click();
  await page.sees('2 workers have ended');
  expect(await page.locator('.need').count()).toBe(1);
  await page.link('Compare').click();
  for (const [worker, ...texts] of [
    ['script', 'SUCCESS', 'proved', '$0.25', 'a + b'],
    ['other', 'SUCCESS', 'proved', '$1.50', 'b + a'],
  ])
    for (const text of texts) await card(worker).getByText(text).first().waitFor();

  await card('other').getByRole('button', { name: 'Accept' }).click();
  await page.keyboard.press('Control+Enter');
  await card('other').getByText('accepted').waitFor();
  await card('script').getByText('closed').waitFor();
  expect(box.read('src/sum.js')).toContain('b + a');

  await page.setViewportSize(PHONE.viewport);
  expect(await excessWidth(page)).toBe(0);
});
