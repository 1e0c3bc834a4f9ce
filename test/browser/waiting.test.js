import { expect, test } from 'vitest';
import { DRAFT, planFiles } from '../flows/phases/planning-support.js';
import { openBoard } from '../support/board.js';
import { pipelineBox } from '../support/pipeline.js';
import { excessWidth, PHONE, visit } from './visit.js';

test('on a phone, a plan is run and landed without its cancelled task, and a draft is read and given up', async () => {
  const box = pipelineBox();
  await box.add('a', 'b');
  await box.pipeline('cancel', 'b');
  for (const [file, text] of Object.entries(planFiles(DRAFT, [{ step: 0 }]))) box.write(file, text);
  box.write('src/a.txt', 'In the way');
  const page = await visit((await openBoard(box)).url, PHONE);

  async function press(name) {
    await page.locator('main').getByRole('button', { name, exact: true }).click();
    await page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  }

  await page.sees('no scheduler is at work');
  expect(await page.locator('.need details').textContent()).toContain('\nnode test/sum.test.js\n');
  await press('Run');
  await page.sees('It has merged 1 of 2 tasks');
  await press('Land');

  await page.sees(/LANDING_REFUSED.*press Land/s);
  expect(await excessWidth(page)).toBeLessThanOrEqual(0);
  await press('Give up');

  box.git('clean', '--force', 'src');
  await page.link('Plans').click();
  await press('Land');
  await page.sees(/^delivered$/);
  await page.sees('Left out, and not done: b.');
  await page.link(/Needs you/).click();
  await page.sees('Nothing needs you');
  await box.idle();
  expect(box.read('src/a.txt')).toBe('a1');
});
