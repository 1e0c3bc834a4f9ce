// The contract's keys for the proof, in the flows that write contracts of their own.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { longrunBox } from '../support/longrun.js';
import { commitsOf, planned } from '../support/phases.js';
import { OWN_FILE, pipelineBox } from '../support/pipeline.js';
import { CHANGES_GREETING, CHECK, GREET_FILES, greetTests } from '../support/proof.js';
import { FIX, SUM_CHECK, sandbox } from '../support/sandbox.js';

const WITH_BROKEN_TEST = {
  ...GREET_FILES,
  'test/old.test.js': "import test from 'node:test';\ntest('long broken', () => { throw new Error('No.'); });\n",
};

/** A check that adds a line to a file outside the project each time that it runs. */
const counted = (name, command) => `echo >> "$SIGNALS/${name}"; ${command}`;
const timesRun = (box, name) => box.read(`../signals/${name}`).length;

/** A held-out check that wants src/word.txt to say "right". Its command, file and output each have "secret" in them. */
function heldOutCheck(box) {
  const script = `if (require('fs').readFileSync('src/word.txt', 'utf8') !== 'right') throw new Error('secret output');`;
  box.write('../held/test/secret-file.cjs', script);
  return { command: 'node test/secret-file.cjs --secret-flag', holdout: path.join(box.root, 'held') };
}

const stepWith = (keys) => `---\n${stringify(keys)}---\n# Greet\n\nWrite src/0.txt.\n`;

describe('phase run', () => {
  const project = (work) =>
    planned({ files: { ...GREET_FILES, 'phases/mvp/step0.md': stepWith({ verify: [CHECK] }) }, before: work });

  test('commits held work and goes on, and lists the hold at the end and afterwards', async () => {
    const box = project(`if (number === '0') { ${CHANGES_GREETING} }`);

    const { code, stdout } = await box.cli(['phase', 'run', 'mvp']);

    expect([code, box.subjects().slice(0, 4)]).toEqual([0, commitsOf(0, 1)]);
    const { holds, steps } = await box.json(['phase', 'status', 'mvp']);
    expect(holds).toMatchObject([{ step: 0, runId: steps[0].runId, code: 'TESTS_WEAKENED' }]);
    expect(stdout).toMatch(
      /Proof +Step 0: .*Held +Step 0: TESTS_WEAKENED.*agentctl diff \w+ --task.*held work of step 0/s,
    );
    expect(steps[0].proofSummary).toBe((await box.json(['await', steps[0].runId])).proof.summary);
  });

  test('with --strict, commits held work only after a note', async () => {
    const box = project(`if (number === '0') { ${CHANGES_GREETING} }`);

    const { exit, message } = await box.runPhase('--strict');
    expect([exit, box.subjects()]).toEqual([3, []]);
    expect(await box.json(['phase', 'skip', 'mvp'])).toMatchObject({ exit: 3, error: { code: 'STEP_HAS_WORK' } });

    await box.json(['accept', /agentctl accept (\w+) --note/.exec(message)[1], '--note', 'It is meant.']);
    await box.json(['phase', 'retry', 'mvp']);
    expect(await box.runPhase('--strict')).toMatchObject({ exit: 0, holds: [] });
    expect(box.starts()).toBe('01');
  });

  test("follows a step's keys, and shows its held-out check to no worker", async () => {
    const box = planned({
      steps: 1,
      files: WITH_BROKEN_TEST,
      before: `${CHANGES_GREETING} write('src/word.txt', attempt === 1 ? 'wrong' : 'right'); signal('heard' + attempt, text);`,
    });
    const verify = [CHECK, { ...heldOutCheck(box), holdout: '../held' }];
    box.write(
      'phases/mvp/step0.md',
      stepWith({ verify, changes_tests: ['test/greet.test.js'], known_failures: ['long broken'] }),
    );
    box.commit();

    expect(await box.runPhase('--strict')).toMatchObject({ exit: 0, holds: [], steps: [{ attempts: 2 }] });
    expect(await box.signalled('heard2')).toMatch(/CHECK_FAILED.*held-out/i);
    expect((await box.signalled('heard1')) + (await box.signalled('heard2'))).not.toMatch(/secret-|secret output/);
  });
});

test('solve shows a held-out check neither to its workers nor to the lead', async () => {
  const box = sandbox({ config: { maxAttempts: 2 } });
  const listen = "fs.appendFileSync(process.env.SIGNALS + '/heard', prompt());";
  box.worker(
    `${listen} if (taskType === 'implementation') { ${FIX} write('src/word.txt', 'wrong' + attempt); } answer();`,
  );
  box.worker(`${listen} write('src/word.txt', 'right'); answer();`, 'boss');
  const contract = box.contract({ verify: [SUM_CHECK, heldOutCheck(box)] });

  const { outcome, brief } = await box.json(['solve', contract]);
  expect(outcome).toBe('takeover');
  const solved = await box.json(['solve', contract, '--lead', 'boss']);

  expect(solved).toMatchObject({ exit: 0, proofSummary: solved.result.proof.summary });
  expect(solved.result.commands).toHaveLength(2);
  expect(brief + (await box.signalled('heard'))).not.toMatch(/secret-|secret output/);
});

describe('a long run', () => {
  test('runs the checks once before its first iteration, and once after each', async () => {
    const box = await longrunBox(`if (round === 1) write('src/notes.js', ''); else { ${FIX} claimDone(); }`);

    const ended = await box.json(['longrun', 'run', '--objective', 'Add', '--verify', counted('ran', SUM_CHECK)]);

    expect(ended).toMatchObject({ exit: 0, iterations: 2 });
    expect(timesRun(box, 'ran')).toBe(3);
    expect((await box.longrun('report')).report).toContain(
      `Proof: ${(await box.json(['await', ended.lastRun])).proof.summary}`,
    );
  });

  test('neither asks for a known failure to be mended, nor lets it stand in the way of done', async () => {
    const box = await longrunBox(`${CHANGES_GREETING} claimDone();`, {
      files: WITH_BROKEN_TEST,
      config: { knownFailures: ['long broken'] },
    });

    const held = await box.json(['longrun', 'run', '--objective', 'Say Howdy', '--verify', CHECK]);
    expect(held).toMatchObject({ exit: 3, code: 'TESTS_WEAKENED' });
    expect(box.prompt(1)).not.toContain('What the supervisor saw last');

    await box.json(['accept', held.lastRun, '--note', 'It is meant.']);
    expect(await box.longrun('run')).toMatchObject({ exit: 0, iterations: 1, checks: [{ status: 'passed' }] });
  });
});

describe('the pipeline', () => {
  test('lands a task with known failures, changed tests and a check that must not be repeated', async () => {
    const box = pipelineBox({
      files: WITH_BROKEN_TEST,
      pipeline: { qa: true },
      work: `if (taskType === 'implementation') { ${CHANGES_GREETING} }`,
    });
    const verify = [CHECK, { command: counted('once', 'true'), once: true }];
    const keys = {
      scope: ['src', 'test'],
      verify,
      known_failures: ['long broken'],
      changes_tests: ['test/greet.test.js'],
    };
    await box.add(['greet', keys]);

    expect(await box.go()).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
    // After the worker, after each of QA's two runs, for the merge and for the landing.
    expect(timesRun(box, 'once')).toBe(5);
  });

  test('runs the held-out check of a task in a subfolder up to the landing, with what the setup installs, and shows it to nobody', async () => {
    const box = pipelineBox({
      files: { 'app/README.md': '# App\n', '.gitignore': 'node_modules/\n' },
      pipeline: { setup: ['mkdir -p app/node_modules/dep && echo > app/node_modules/dep/index.js'] },
      work: `${OWN_FILE} write('src/word.txt', round === 1 ? 'wrong' : 'right');`,
    });
    const check = heldOutCheck(box);
    const verify = [{ ...check, command: counted('held', `node -r dep test/secret-file.cjs`) }, 'test -f src/a.txt'];
    await box.add(['a', { workspace: box.path('app'), verify }]);

    expect(await box.go()).toMatchObject({ exit: 0, deliveryStatus: 'delivered', attention: [] });
    expect(timesRun(box, 'held')).toBeGreaterThanOrEqual(4);
    const prompts = [
      box.heard('a', 'implementation', 1),
      box.heard('a', 'implementation', 2),
      box.heard('a', 'review', 1),
    ];
    expect(prompts.join()).not.toMatch(/secret-|secret output/);
    expect(fs.readdirSync(path.join(box.home, 'pipeline/held-out'))).toEqual([]);
  });

  test("holds a person's edit that bends a test, though its text shows no sign of that", async () => {
    const box = pipelineBox({ files: GREET_FILES, pipeline: { approval: 'human' } });
    await box.add(['a', { verify: [CHECK] }]);
    expect((await box.go()).states).toEqual({ a: 'review_passed' });

    const { worktree } = await box.show('a');
    box.write(path.join(worktree, 'src/greet.js'), GREET_FILES['src/greet.js'].replace('Hello', 'Howdy'));
    box.write(path.join(worktree, 'test/greet.test.js'), greetTests('Howdy'));

    expect((await box.go()).tasks).toMatchObject([
      { status: 'escalated', reason: expect.stringMatching(/^TESTS_WEAKENED.*greets Ann/s) },
    ]);
  });

  test('does not blame a revision for the tests that a refresh has brought in', async () => {
    const box = pipelineBox({
      files: GREET_FILES,
      pipeline: { approval: 'human' },
      work: `if (task === 'greet') { ${CHANGES_GREETING} } else ${OWN_FILE}`,
    });
    await box.add(['greet', { scope: ['src', 'test'], verify: [CHECK] }], ['b', { verify: [CHECK] }]);
    expect((await box.go()).states).toEqual({ greet: 'escalated', b: 'review_passed' });

    await box.pipeline('approve', 'greet', '--reason', 'It is meant.');
    await box.go();
    await box.pipeline('request-changes', 'b', 'Once more.');

    expect((await box.go()).states).toEqual({ greet: 'merged', b: 'review_passed' });
  });

  test('gives a conflict to a person if the merger bends a test that neither side had changed', async () => {
    const box = pipelineBox({
      files: GREET_FILES,
      pipeline: { approval: 'human' },
      work: `const both = ['src/greet.js', 'test/greet.test.js'];
        if (task.endsWith('.merge')) { ${CHANGES_GREETING} }
        else for (const file of both) write(file, read(file) + '// ' + task + '\\n');`,
    });
    const keys = { scope: ['src', 'test'], verify: [CHECK] };
    await box.add(['a', keys], ['b', keys]);
    await box.go();
    for (const task of ['a', 'b']) await box.pipeline('approve', task);

    expect((await box.go()).tasks).toMatchObject([
      { status: 'merged' },
      { status: 'merge_conflict', reason: expect.stringMatching(/TESTS_WEAKENED.*greets Ann/s) },
    ]);
  });

  test.each([
    ['ours', 'knows a'],
    ['theirs', 'knows b'],
  ])("and if the merger takes %s whole, which drops the other side's test", async (side, lost) => {
    const box = pipelineBox({
      files: GREET_FILES,
      pipeline: { approval: 'human' },
      work: `const [source, tests] = ['src/greet.js', 'test/greet.test.js'];
        if (task.endsWith('.merge')) git('checkout', '--${side}', source, tests);
        else {
          write(source, read(source) + 'greet.' + task + ' = true;\\n');
          write(tests, read(tests) + "test('knows " + task + "', () => assert.ok(greet." + task + '));\\n');
        }`,
    });
    const keys = { scope: ['src', 'test'], verify: [CHECK] };
    await box.add(['a', keys], ['b', keys]);
    await box.go();
    for (const task of ['a', 'b']) await box.pipeline('approve', task);

    expect((await box.go()).tasks).toMatchObject([
      { status: 'merged' },
      { status: 'merge_conflict', reason: expect.stringContaining(`no longer do: ${lost}`) },
    ]);
  });
});
