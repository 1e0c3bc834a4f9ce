import { describe, expect, test } from 'vitest';
import { longrunBox } from '../support/longrun.js';
import { planned, stepFile } from '../support/phases.js';
import { FIX, SUM_FILES, sandbox } from '../support/sandbox.js';

/** Waits while the test edits, and then does as the prompt says about violations. */
const PAUSES = "if (!fs.existsSync(process.env.SIGNALS + '/go')) { signal('paused'); await waitFor('go'); }";
const reverts = (prompt, file) => `if (/put them back/.test(${prompt})) git('checkout', '--', '${file}');`;
const FIXES = `${FIX} answer({ modifiedFiles: ['src/sum.js'] });`;

async function editingMeanwhile(box, flow, file = 'README.md', text = 'My own words.\n') {
  await box.signalled('paused');
  box.write(file, text);
  box.signal('go');
  return flow;
}

/** The command in a message that starts with these words, as its arguments. */
const commandIn = (message, words) =>
  new RegExp(`\`agentctl (${words}[^\`]*)\``)
    .exec(message)[1]
    .match(/"[^"]*"|\S+/g)
    .map((word) => word.replaceAll('"', ''));

describe('an edit that the user makes during a run is not reverted', () => {
  test('solve stops and asks, as often as it is started, and goes on once the edit is allowed', async () => {
    const box = sandbox();
    box.worker(`${PAUSES} ${reverts('prompt()', 'README.md')} ${FIXES}`);
    const solve = ['solve', box.contract()];

    const stopped = await editingMeanwhile(box, box.json(solve));
    expect(stopped).toMatchObject({ exit: 3, outcome: 'needs-decision', runs: [expect.any(String)] });
    expect(stopped.message).toMatch(/^UNEXPLAINED_CHANGE: .*README\.md/);
    expect(await box.json(solve)).toMatchObject({ exit: 3, runs: stopped.runs });

    await box.json(commandIn(stopped.message, 'recheck'));
    expect(await box.json(solve)).toMatchObject({ exit: 0, outcome: 'deliverable' });
    expect(box.read('README.md')).toBe('My own words.\n');
  });

  test("the next worker is told that an allowed edit is the user's, and is not shown it as the task's", async () => {
    const box = sandbox();
    box.worker(`${PAUSES} signal('prompt', prompt()); if (attempt === 1) answer(); else { ${FIXES} }`);
    const solve = ['solve', box.contract()];
    const stopped = await editingMeanwhile(box, box.json(solve));
    await box.json(commandIn(stopped.message, 'recheck'));

    expect(await box.json(solve)).toMatchObject({ exit: 0 });
    expect(await box.signalled('prompt')).toMatch(/the user's own[^`]*```text\nREADME\.md/);
    expect(await box.signalled('prompt')).not.toContain('My own words');
  });

  test('nor is an edit on top of what the worker changed', async () => {
    const box = sandbox();
    box.worker(
      `${reverts('prompt()', 'README.md')} if (attempt === 1) write('README.md', 'The worker.'); ${FIX} answer({ modifiedFiles: ['README.md'] });`,
    );
    const contract = box.contract();
    await box.run(contract);
    box.write('README.md', 'My own words.\n');

    expect((await box.json(['solve', contract])).message).toMatch(/^UNEXPLAINED_CHANGE/);
    expect(box.read('README.md')).toBe('My own words.\n');
  });

  test('a phase stops and asks, and leaves the allowed edit out of its commit', async () => {
    const files = { 'phases/mvp/step0.md': `---\nscope: [src]\n---\n${stepFile(0)}` };
    const box = planned({ steps: 1, files, before: `${PAUSES} ${reverts('text', 'README.md')}` });

    const { exit, error } = await editingMeanwhile(box, box.runPhase());
    expect([exit, error.code, box.starts()]).toEqual([3, 'UNEXPLAINED_CHANGE', '0']);

    await box.json(commandIn(error.hint, 'recheck'));
    expect(await box.runPhase()).toMatchObject({ exit: 0 });
    expect([box.git('status', '--short'), box.read('README.md')]).toEqual([' M README.md', 'My own words.\n']);
  });

  test('a long run is blocked, and goes on once the edit is allowed', async () => {
    const script = `${PAUSES} if (/put them back/.test(heard)) fs.rmSync('.env'); ${FIX} claimDone();`;
    const box = await longrunBox(script);

    const stopped = await editingMeanwhile(box, box.supervise(), '.env', 'MINE=1\n');
    expect(stopped).toMatchObject({ exit: 3, status: 'blocked', code: 'UNEXPLAINED_CHANGE' });

    await box.json(commandIn(stopped.message, 'recheck'));
    expect(await box.longrun('run')).toMatchObject({ exit: 0, status: 'done' });
    expect(box.read('.env')).toBe('MINE=1\n');
  });
});

test("an edit to a phase's plan is put back, but kept, and the user is told where", async () => {
  const box = planned({ before: PAUSES });

  const { stderr } = await editingMeanwhile(box, box.cli(['phase', 'run', 'mvp']), 'phases/mvp/step1.md');

  const [, folder] = /a copy is in (\S+put-back)/.exec(stderr);
  expect(box.read(`${folder}/phases/mvp/step1.md`)).toBe('My own words.\n');
});

test("solve stops when a worker has ended the user's merge, while undo can still resume it", async () => {
  const box = sandbox();
  box.git('switch', '--quiet', '--create', 'other');
  box.write('src/other.js', '');
  box.commit();
  box.git('switch', '--quiet', 'main');
  box.git('merge', '--no-commit', '--no-ff', 'other');
  box.worker(`git('reset', '--hard'); ${FIXES}`);

  const stopped = await box.json(['solve', box.contract()]);
  await box.json(commandIn(stopped.message, 'undo'));

  expect(stopped).toMatchObject({ exit: 3, outcome: 'needs-decision' });
  expect(box.git('status')).toMatch(/still merging.*new file: +src\/other\.js/s);
});

test('a violation that the worker kept quiet about is taken back with the other command', async () => {
  const box = sandbox();
  box.worker(`if (attempt === 1) write('README.md', 'The worker.'); ${FIXES}`);
  const solve = ['solve', box.contract()];

  await box.json(commandIn((await box.json(solve)).message, 'undo'));

  expect(await box.json(solve)).toMatchObject({ exit: 0 });
  expect(box.read('README.md')).toBe(SUM_FILES['README.md']);
});

describe('what the worker named is put back by the next one, unasked', () => {
  const item = (fields) => `print({ type: 'item.started', item: ${JSON.stringify(fields)} });`;
  const ran = (command) => item({ type: 'command_execution', command: `/bin/bash -lc '${command}'` });

  test.each([
    ['in its answer', '', { modifiedFiles: ['./README.md'] }, 0],
    ['in a command that it says it ran', '', { commands: [{ command: 'echo x > README.md', exitCode: 0 }] }, 0],
    ['in an edit', item({ type: 'file_change', changes: [{ path: 'README.md', kind: 'update' }] }), {}, 0],
    ['in a command that writes it', ran('cd src && sed -i s/a/b/ ../README.md'), {}, 0],
    ['but not in a command that only reads it', ran('cat README.md'), {}, 3],
  ])('%s', async (_, event, claims, exit) => {
    const box = sandbox();
    const answer = JSON.stringify({ summary: 'Did it.', modifiedFiles: [], commands: [], limitations: [], ...claims });
    box.worker(`
      ${reverts('prompt()', 'README.md')} ${FIX}
      if (attempt === 1) { write('README.md', 'The worker.'); ${event} }
      print({ type: 'item.completed', item: { type: 'agent_message', text: ${JSON.stringify(answer)} } });
      print({ type: 'turn.completed' });`);
    const command = [process.execPath, `${box.root}/worker-script.mjs`];
    box.configure({ workers: { script: { kind: 'codex', command } } });

    expect(await box.json(['solve', box.contract()])).toMatchObject({ exit, runs: { length: exit === 0 ? 2 : 1 } });
    expect(box.read('README.md')).toBe(exit === 0 ? SUM_FILES['README.md'] : 'The worker.');
  });
});

describe('uncommitted work that a worker wipes', () => {
  test('stops solve, though it is within the scope, and undo brings it back', async () => {
    const box = sandbox();
    box.write('src/mine.js', 'Half done.');
    box.worker(`git('clean', '-fdq'); ${FIXES}`);

    const stopped = await box.json(['solve', box.contract()]);
    await box.json(commandIn(stopped.message, 'undo'));

    expect(stopped).toMatchObject({ exit: 3, message: expect.stringMatching(/^UNCOMMITTED_WORK_LOST.*mine\.js/) });
    expect(box.read('src/mine.js')).toBe('Half done.');
  });

  test('is only a warning if the worker names the file', async () => {
    const box = sandbox();
    box.write('src/old.js', 'Unused.');
    box.worker(`fs.rmSync('src/old.js'); ${FIX} answer({ modifiedFiles: ['src/sum.js', 'src/old.js'] });`);

    const { code, stderr } = await box.cli(['solve', box.contract()]);

    expect([code, stderr]).toEqual([0, expect.stringContaining('UNCOMMITTED_WORK_LOST')]);
  });

  test('includes an edit that the user made during an earlier attempt', async () => {
    const box = sandbox();
    box.worker(`${PAUSES} if (attempt === 1) answer(); else { git('checkout', '.'); ${FIXES} }`);
    const solve = ['solve', box.contract()];
    await box.json(commandIn((await editingMeanwhile(box, box.json(solve))).message, 'recheck'));

    const stopped = await box.json(solve);
    expect(stopped.message).toMatch(/^UNCOMMITTED_WORK_LOST.*README\.md/);
    expect((await box.json(solve)).message).toMatch(/^UNEXPLAINED_CHANGE.*has been lost/);

    await box.json(commandIn(stopped.message, 'undo'));
    expect(box.read('README.md')).toBe('My own words.\n');
  });
});
