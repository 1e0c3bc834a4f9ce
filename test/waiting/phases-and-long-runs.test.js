import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DRAFT, planFiles } from '../flows/phases/planning-support.js';
import { longrunBox } from '../support/longrun.js';
import { COMPLETED, DO_STEP, INDEX, planned, STEP } from '../support/phases.js';
import { SUM_CHECK, SUM_FILES } from '../support/sandbox.js';
import { INTERFACES, kill, LONG, WORDS, walker } from './walker.js';

const LAST_STEP = 'phases/mvp/step2.md';
const ASK = "answer({ status: 'blocked', summary: 'Which way?' });";
/** Makes the sum and its test agree on another result, so the work is held. */
const bend = (result) => `write('src/sum.js', 'export const sum = () => ${result};');
  write('test/sum.test.js', ${JSON.stringify(SUM_FILES['test/sum.test.js'].replace('!== 5', `!== ${result}`))});`;

test.each(INTERFACES)(
  'a phase goes on through %s from every state in which it waits, with the flags that it was started with',
  LONG,
  async (through) => {
    const lastStep = `# Sum\n\nWrite src/2.\n\n## Acceptance Criteria\n\n\`\`\`bash\n${SUM_CHECK}\n\`\`\`\n`;
    const box = planned({
      steps: 3,
      files: { ...SUM_FILES, 'src/1.txt': 'done\n', [LAST_STEP]: lastStep },
      config: { maxAttempts: 1 },
      work: 'process.exit(1);',
    });
    const work = (body) => box.worker(`${STEP} ${body}`, 'chosen');
    const { board, idle, reaches, leave, end } = await walker(box, 'phase', through);
    const spoilLastStep = () => box.write(LAST_STEP, lastStep.replace(SUM_CHECK, 'grep TODO src # finds nothing'));
    const mendLastStep = () => box.write(LAST_STEP, lastStep);

    spoilLastStep();
    expect(await box.runPhase()).toMatchObject({ exit: 2 });
    expect((await reaches('obstacle')).reason, 'before the first run of the project').toContain('STEP_INVALID');
    mendLastStep();

    work(`await waitFor('go'); ${ASK}`);
    const { child } = box.start(['phase', 'run', 'mvp', '--worker', 'chosen', '--strict', '--max-cost', '0.5']);
    await box.signalled('prompt0');
    expect(await board.needs()).toEqual([]);
    await kill(child.pid);
    await leave('interrupted', { first: () => box.signal('go') });

    const botch = () => work("write('src/0.txt', process.env.AGENTCTL_RUN_ID); answer();");
    await leave('blocked', { first: botch });
    await leave('failed', { first: async () => expect(await box.signalled('prompt0')).toContain(WORDS) });
    await reaches('failed');
    await box.json(['phase', 'retry', 'mvp']);

    work(`print({ event: 'usage', input: 5, output: 1, costUsd: 0.6 }); ${DO_STEP}`);
    box.hook('pre-commit', 'echo No commits today; exit 1');
    await leave('reopened');
    const beginMerge = () => {
      fs.rmSync(box.path('.git/hooks/pre-commit'));
      box.write('.git/MERGE_HEAD', `${box.git('rev-parse', 'HEAD')}\n`);
    };
    expect((await leave('obstacle', { first: beginMerge })).reason).toContain('No commits today');
    const endMerge = () => {
      fs.rmSync(box.path('.git/MERGE_HEAD'));
      spoilLastStep();
    };
    expect((await leave('obstacle', { first: endMerge })).reason).toContain(`git -C ${box.repo} merge --abort`);
    expect((await leave('obstacle', { first: mendLastStep })).reason).toContain(`STEP_INVALID: ${LAST_STEP}:8`);

    await leave('budget', { first: () => work('answer();') });
    const muddle = () => {
      const index = box.index();
      index.steps[2].status = 'thinking';
      box.write(INDEX, JSON.stringify(index));
    };
    await leave('fulfilled', { first: muddle });
    await leave('unknown-status', { first: () => work(`${bend(7)} answer();`) });
    const seeTheDiff = async ({ subject, offers }) =>
      expect((await board.ask(`/tasks/${subject.ref}`)).offers).toEqual(offers);
    await leave('held', { first: seeTheDiff });
    await idle();
    expect(box.subjects()).toContain(COMPLETED);
    expect(box.statuses()).toEqual(['completed', 'skipped', 'completed']);

    box.worker(ASK);
    for (const [file, text] of Object.entries(planFiles(DRAFT, [{ step: 0 }]))) box.write(file, text);
    expect((await leave('draft')).details).toEqual([{ title: 'step0.md', text: expect.stringContaining(SUM_CHECK) }]);
    const { offers } = await reaches('blocked');
    if (through === 'the board') await board.act(offers.at(-1));
    else await box.json(['phase', 'close', 'sum']);
    await end();
  },
);

test('a long run goes on from every state in which it waits', LONG, async () => {
  const box = await longrunBox('await hang();');
  const { board, idle, reaches, tryCommand, leave, end } = await walker(box, 'longrun');
  const done = async () => {
    await idle();
    const report = await box.longrun('status');
    expect(report.status).toBe('done');
    return report;
  };
  const begin = (objective, ...flags) => box.longrun('run', '--objective', objective, '--verify', SUM_CHECK, ...flags);

  await begin('Seven', '--detach', '--max-stagnant-runs', '1', '--max-iterations', '9');
  await box.signalled('prompt-1');
  await box.longrun('stop', '--now');
  await leave('stopped', { first: () => box.script('') });
  await leave('limit', {
    first: () => box.configure({ workers: { script: { kind: 'plain', command: ['no-such-agent'] } } }),
  });
  await tryCommand('failed');
  expect((await box.longrun('status')).next).toMatch(/ --max-iterations 9 --max-stagnant-runs 1$/);
  await leave('failed', {
    first: () => box.script("setState({ phase_status: 'blocked', blockers: ['Which way?'] });"),
  });
  await tryCommand('blocked');
  await leave('blocked', { first: () => box.script(`${bend(7)} claimDone();`) });
  await leave('held');
  expect((await done()).guards.maxIterations).toBe(9);

  box.script(`${bend(8)} claimDone();`);
  const { lastRun } = await begin('Eight');
  await box.json(['accept', lastRun, '--note', 'It is meant so.']);
  await leave('obstacle');
  await done();

  box.script("signal('started'); await waitFor('go'); claimDone();");
  const { pid } = await begin('Nothing', '--detach');
  await box.signalled('started');
  await kill(pid);
  await leave('interrupted', { first: () => box.signal('go') });
  await leave('fulfilled');
  await done();

  box.script('');
  await begin('Too much', '--max-iterations', '1');
  const { offers } = await reaches('limit');
  await board.act(offers.at(-1));
  await end();
});
