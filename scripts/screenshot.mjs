// Regenerates docs/board.png: the run of examples/paginate whose worker claims that all tests pass.
import path from 'node:path';
import { root } from './support/run.mjs';
import { withStagedBoard } from './support/staged-board.mjs';

await withStagedBoard(async ({ url, browser, example }) => {
  const { runId } = example('paginate')('dispatch', 'contracts/pages__last-page__d1.pending.md', '--wait');
  const page = await browser.newPage({ viewport: { width: 1100, height: 840 }, locale: 'en-GB' });

  await page.goto(`${url}#/runs/${runId}`);
  await page.locator('.line').first().waitFor();
  await page.getByText('Live', { exact: true }).waitFor();
  // The check's output names the temporary folder.
  await page.locator('.panels summary').click();
  await page.screenshot({ path: path.join(root, 'docs/board.png') });
});
