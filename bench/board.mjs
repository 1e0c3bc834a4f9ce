// Times the board's views with 10,000 runs in the ledger, and a diff of 5,000 lines. Build first.
import fs from 'node:fs';
import path from 'node:path';
import { seedRuns } from '../scripts/support/seed-runs.mjs';
import { withStagedBoard } from '../scripts/support/staged-board.mjs';

const ROUNDS = 5;
const WORKER = `import fs from 'node:fs';
const line = (_, index) => 'export const value' + index + ' = ' + index + '; // one of many lines of a long change\\n';
fs.writeFileSync('src/long.js', Array.from({ length: 5000 }, line).join(''));
fs.writeFileSync('src/paginate.js', fs.readFileSync('src/paginate.js', 'utf8').replace('Math.floor', 'Math.ceil'));
console.log(JSON.stringify({ summary: 'Done.', modifiedFiles: [], commands: [], limitations: [] }));`;

await withStagedBoard(async ({ url, browser, example, home }) => {
  const agentctl = example('paginate', (folder) =>
    fs.writeFileSync(path.join(folder, 'tools/scripted-worker.js'), WORKER),
  );
  const { runId } = agentctl('dispatch', 'contracts/pages__last-page__d1.pending.md', '--wait');
  seedRuns(home, runId, 9999);

  const views = {
    'Needs you, with 5,000 finished tasks': ['', '.need'],
    'Runs, first page': ['runs', '.runs'],
    'Runs, last page': ['runs?page=200', '.runs'],
    'Runs, searched': ['runs?text=copy-4321', '.runs'],
    'Cost of 30 days': ['cost', '.chart'],
    'A run with a 5,000-line diff': [`runs/${runId}`, '.line[data-after="5000"]'],
  };
  const page = await browser.newPage();

  for (const [name, [view, part]] of Object.entries(views)) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      await page.goto('about:blank');
      await page.goto(`${url}#/${view}`);
      times.push(await page.evaluate(timeUntilDrawn, part));
    }
    console.log(`${name}: ${Math.round(times.sort((one, other) => one - other)[Math.floor(ROUNDS / 2)])} ms`);
  }
});

/** In the page: from the start of its loading to the frame after the one that holds `part`. */
async function timeUntilDrawn(part) {
  while (document.querySelector(part) === null) await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  return performance.now();
}
