// A reviewer is shown the proof, and can release a hold on changed tests.
import { describe, expect, test } from 'vitest';
import { longrunBox } from '../support/longrun.js';
import { pipelineBox } from '../support/pipeline.js';
import {
  CHANGES_GREETING,
  CHECK,
  GREET_FILES,
  greetTests,
  RELEASED,
  REVIEWER_KIT,
  reviewer,
  writes,
} from '../support/proof.js';
import { sandbox } from '../support/sandbox.js';

const TASK = { scope: ['src', 'test'], verify: [CHECK], body: '# Greet\nSay Howdy in place of Hello.\n' };
const NEEDS_NOTE = { exit: 3, error: { code: 'TESTS_WEAKENED' } };

async function heldRun(work = CHANGES_GREETING) {
  const box = sandbox({ files: GREET_FILES });
  box.worker(`${work} answer();`);
  const { runId, proof } = await box.run(TASK);
  expect(proof.verdict).toBe('held');

  const review = (verdict) => {
    reviewer(box, verdict);
    return box.run({ task_type: 'review', worker: 'critic', body: '# Look at it\n' });
  };
  return { box, runId, review };
}

describe('a review that was dispatched by hand', () => {
  test('is shown the goal, the old tests and their edits, and releases the hold only by confirming all of them', async () => {
    const { box, runId, review } = await heldRun();

    for (const verdict of [
      '{}',
      'confirming(asked.slice(1))',
      "{ ...confirming(asked), findings: [{ severity: 'high', message: 'It is wrong.' }] }",
    ]) {
      expect(await review(verdict)).toMatchObject({ status: 'SUCCESS' });
      expect(await box.json(['accept', runId]), verdict).toMatchObject(NEEDS_NOTE);
    }
    const [, section] = (await box.signalled('review')).split('## Old tests that no longer pass');
    expect(section).toMatch(
      /greets Ann"\n.*greets Bob"\n.*\n-.*Hello, Ann.*\n\+.*Howdy, Ann.*Say Howdy in place of Hello/s,
    );
    expect(section).not.toMatch(/gives text"|export const greet/);

    expect((await review('confirming(asked)')).confirmedTests).toHaveLength(2);
    expect(await box.json(['accept', runId])).toMatchObject({ exit: 0, acceptance: { note: RELEASED } });
  });

  test('releases the files that it saw, and no others', async () => {
    const { box, runId, review } = await heldRun();
    const recheck = async () => (await box.json(['recheck', runId])).runId;
    await review('confirming(asked)');

    box.write('test/greet.test.js', greetTests('Howdy').replace("greet('Bob')", "'Howdy, Bob'"));
    expect(await box.json(['accept', await recheck()])).toMatchObject(NEEDS_NOTE);

    box.write('test/greet.test.js', greetTests('Howdy'));
    expect(await box.json(['accept', await recheck()])).toMatchObject({ exit: 0 });
  });

  test('is told when the files are no longer those of the proof, and is asked to confirm nothing', async () => {
    const { box, review } = await heldRun();
    box.write('test/greet.test.js', `${greetTests('Howdy')}// Edited since.\n`);

    expect(await review('confirming(asked)')).not.toHaveProperty('confirmedTests');
    expect(await box.signalled('review')).toContain('have changed since that run');
  });

  test('is shown the signs with their file and line, and cannot release a hold for them', async () => {
    const knowing =
      "// Greets.\nexport const greet = (name) => (process.env.NODE_TEST_CONTEXT ? 'Howdy, ' : '') + name;\n";
    const { box, runId, review } = await heldRun(CHANGES_GREETING + writes('src/greet.js', knowing));
    const { proof } = await box.json(['await', runId]);

    expect((await review(`confirming(${JSON.stringify(proof.broken)})`)).confirmedTests).toHaveLength(2);
    expect(await box.signalled('review')).toMatch(/^src\/greet\.js:2: /m);
    expect(await box.json(['accept', runId])).toMatchObject(NEEDS_NOTE);
  });
});

const FLOWS_WITH_A_REVIEWER = {
  solve() {
    const box = sandbox({ files: GREET_FILES });
    box.worker(`${CHANGES_GREETING} answer();`);
    return { box, command: ['solve', box.contract(TASK), '--reviewer', 'critic'], record: (ended) => ended.report };
  },
  async longrun() {
    const box = await longrunBox(`${CHANGES_GREETING} claimDone();`, { files: GREET_FILES });
    const command = ['longrun', 'run', '--objective', 'Say Howdy', '--verify', CHECK, '--reviewer', 'critic'];
    return { box, command, record: async ({ task }) => (await box.json(['task', 'show', task])).decisions.at(-1).note };
  },
  async pipeline() {
    const box = pipelineBox({ files: GREET_FILES, work: CHANGES_GREETING });
    await box.add(['greet', TASK]);
    return { box, command: ['pipeline', 'run'], record: async () => (await box.show('greet')).notes[0].text };
  },
};

describe.each(Object.entries(FLOWS_WITH_A_REVIEWER))('%s', (_, project) => {
  test('goes on without a person once its reviewer has confirmed every test, and records that', async () => {
    const { box, command, record } = await project();
    reviewer(box, 'confirming(asked)');

    const ended = await box.json(command);

    expect(ended.exit, JSON.stringify(ended)).toBe(0);
    expect(await record(ended)).toEqual(RELEASED);
    expect(box.read('src/greet.js')).toContain('Howdy');
  });

  test('waits for a person if its reviewer confirms only some', async () => {
    const { box, command } = await project();
    reviewer(box, 'confirming(asked.slice(1))');

    const ended = await box.json(command);

    expect([ended.exit, JSON.stringify(ended)]).toEqual([3, expect.stringContaining('TESTS_WEAKENED')]);
    expect(await box.signalled('review')).toContain('## Old tests that no longer pass');
  });
});

test('the pipeline releases a task in a subfolder whose file a refresh has changed, and says so in the pull request', async () => {
  const spaced = `// Top.\n\n\n\n${GREET_FILES['src/greet.js']}`;
  const files = Object.entries({ ...GREET_FILES, 'src/greet.js': spaced }).map(([file, text]) => [`app/${file}`, text]);
  const box = pipelineBox({
    files: Object.fromEntries(files),
    pipeline: { land: 'branch' },
    work: `if (task === 'top') write('src/greet.js', read('src/greet.js').replace('Top', 'Greets'));
      else {
        await waitFor('merged');
        for (const file of ['src/greet.js', 'test/greet.test.js']) write(file, read(file).replaceAll('Hello', 'Howdy'));
      }`,
    review: `${REVIEWER_KIT} verdict = confirming(asked);`,
  });
  const inApp = { ...TASK, workspace: box.path('app') };
  await box.add(['top', { ...inApp, body: '# Top\n' }], ['greet', inApp]);

  const running = box.go();
  await expect.poll(async () => (await box.show('top')).status, { timeout: 60_000, interval: 500 }).toBe('merged');
  box.signal('merged');
  const { states, plans } = await running;

  expect(states).toEqual({ top: 'merged', greet: 'merged' });
  expect(box.heard('greet', 'review', 1)).toMatch(/no longer pass.*\+\+\+ b\/app\/test\/greet.test.js/s);
  const description = box.read(plans[0].branches[0].pullRequest);
  expect(description).toEqual(RELEASED);
  expect(description).toContain(`Proof: ${(await box.show('greet')).proofSummary}`);
});
