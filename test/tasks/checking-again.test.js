import { expect, test } from 'vitest';
import { openBoard } from '../support/board.js';
import { connect } from '../support/mcp.js';
import { planned } from '../support/phases.js';
import { SUM_CHECK, SUM_FILES, sandbox } from '../support/sandbox.js';

const ADD = 'export const add = (a, b) => a + b;\n';
const BROKEN = 'export const add = () => 0;\n';
const WORK = `write('src/sum.js', "export { add as sum } from '../lib/add.js';"); answer();`;

/** A success whose changed code imports lib/add.js. `checks()` counts how often its checks have run after the baseline. */
async function succeeded({ config, files, verify = [] } = {}) {
  const box = sandbox({ files: { ...SUM_FILES, 'lib/add.js': ADD, ...files }, config });
  box.worker(WORK);
  const contract = box.contract({ verify: ['echo >> "$SIGNALS/checks"', SUM_CHECK, ...verify] });
  const { runId, status } = await box.run(contract);
  expect(status).toBe('SUCCESS');
  return { box, runId, contract, checks: () => box.read('../signals/checks').length - 1 };
}

test('accept runs the checks again when an imported file has changed, once for each change', async () => {
  const { box, runId, checks } = await succeeded();
  box.write('lib/add.js', BROKEN);

  const refused = { exit: 3, error: { code: 'CHECK_FAILED', message: expect.stringContaining('2 + 3 is not 5') } };
  expect(await box.json(['accept', runId])).toMatchObject(refused);
  expect(await box.json(['accept', runId])).toMatchObject(refused);
  expect(checks()).toBe(2);

  box.write('lib/add.js', `// Mended.\n${ADD}`);
  const accepted = await box.cli(['accept', runId]);
  expect(accepted).toMatchObject({ code: 0, stderr: expect.stringContaining('Running its checks again') });
  expect(accepted.stdout).toMatch(/lib\/add\.js.*checks were run again.*and passed/);
  expect(checks()).toBe(3);
  expect(await box.json(['verify-hash', '--strict'])).toMatchObject({ exit: 0 });
});

test('accept runs nothing when nothing has changed', async () => {
  const { box, runId, checks } = await succeeded();
  box.write('lib/add.js', ADD);

  expect(await box.json(['accept', runId])).toMatchObject({ exit: 0, checkedAgain: null });
  expect(checks()).toBe(1);
});

test('the MCP server, the board and solve refuse it too', async () => {
  const { box, runId, contract } = await succeeded();
  const board = await openBoard(box);

  box.write('lib/add.js', BROKEN);
  expect(await box.json(['solve', contract])).toMatchObject({ exit: 3, outcome: 'needs-decision' });
  expect(await (await connect(box)).refusal('accept_run', { runId })).toMatchObject({ code: 'CHECK_FAILED' });

  box.write('lib/add.js', ADD);
  const again = await box.json(['recheck', runId]);
  box.write('lib/add.js', BROKEN);
  const answer = await board.act({ on: 'run', action: 'accept', runId: again.runId });
  expect(answer).toMatchObject({ error: { code: 'CHECK_FAILED' } });
});

test('work that passed on its last attempt is checked again, though the task is in a takeover', async () => {
  const { box, runId } = await succeeded({ config: { maxAttempts: 1 } });
  box.write('README.md', '# Edited\n');

  expect(await box.json(['accept', runId])).toMatchObject({
    exit: 0,
    checkedAgain: { passed: true, changedFiles: ['README.md'] },
  });
});

test("accept does not wait behind another task's worker", async () => {
  const { box, runId } = await succeeded();
  box.worker("write('docs/other.md', ''); signal('working'); await hang();");
  await box.dispatch({ task: 'other' });
  await box.signalled('working');

  expect(await box.json(['accept', runId])).toMatchObject({ exit: 3, error: { code: 'TASK_BUSY' } });
});

test('a phase that goes on later does not commit a step on checks that no longer hold', async () => {
  const box = planned({ steps: 1, config: { maxAttempts: 1, phases: { validate: ['grep Demo README.md'] } } });
  box.write('phases/mvp/step0.md', `---\nscope: [src]\n---\n${box.read('phases/mvp/step0.md')}`);
  box.commit();
  box.hook('pre-commit', 'git diff --cached --name-only | grep -q src/ && exit 1; exit 0');
  expect(await box.runPhase()).toMatchObject({ error: { code: 'COMMIT_FAILED' } });

  box.hook('pre-commit', 'exit 0');
  box.write('README.md', '# Broken\n');

  expect(await box.runPhase()).toMatchObject({ exit: 1, message: expect.stringMatching(/CHECK_FAILED.*grep Demo/s) });
  expect(box.git('ls-files', 'src')).toBe('');
});

/** A last check that stands in for somebody who edits while the checks run: it does what `meanwhile` says. */
const MEANWHILE = 'sh -c "$(cat "$SIGNALS/meanwhile" 2>/dev/null)"';

test('accept does not pass a file that broke while the checks were running again', async () => {
  const { box, runId, checks } = await succeeded({ verify: [MEANWHILE] });
  box.write('README.md', '# Edited\n');
  box.write('../signals/meanwhile', `echo '${BROKEN}' > lib/add.js`);

  expect(await box.json(['accept', runId])).toMatchObject({ exit: 3, error: { code: 'CHECK_FAILED' } });
  expect(checks()).toBe(3);
});

test("accept names a file that keeps changing under the checks, but not one that the first run's checks wrote too", async () => {
  const { box, runId, checks } = await succeeded({
    files: { 'log.sh': 'echo >> check.log' },
    verify: ['sh log.sh', MEANWHILE],
  });
  box.write('README.md', '# Edited\n');
  box.write('../signals/meanwhile', 'echo >> lib/add.js');

  const refused = { exit: 3, error: { code: 'WORKSPACE_CHANGED', message: expect.stringContaining('(lib/add.js)') } };
  expect(await box.json(['accept', runId])).toMatchObject(refused);
  expect(checks()).toBe(3);

  box.write('../signals/meanwhile', '');
  expect(await box.json(['accept', runId])).toMatchObject({ exit: 0 });
  expect(checks()).toBe(4);
});
