import { EXIT } from '../../system/errors.ts';
import type { Scene } from '../stage.ts';

const TASK = 'pages/page-number';
const SOURCE = 'src/paginate.js';
const SPEC = 'spec/page-number.spec.js';
const VERDICT_LINES = 3;

const contractOf = (dispatchId: string): string => `contracts/pages__page-number__${dispatchId}.pending.md`;
const VALIDATION = contractOf('validation-1');

export const cap: Scene = {
  title: 'Three attempts, and no fourth',
  async play(stage) {
    stage.say('A second task: a page number from a URL may be any text. The scripted worker never gets this right.');
    const attempts = [
      ['dispatch', contractOf('d1'), '--wait'],
      ['retry', contractOf('d1'), '--dispatch', '--wait'],
      ['retry', contractOf('d2'), '--dispatch', '--wait'],
    ];
    for (const [index, args] of attempts.entries()) {
      const shows = ['CHECK_FAILED', `attempt ${index + 1}`];
      await stage.agentctl(args, { exit: EXIT.failed, shows, headLines: VERDICT_LINES });
    }

    stage.say('We copy the contract to a new dispatch id, d4. Attempts are counted on the task, so nothing starts.');
    stage.write(contractOf('d4'), stage.read(contractOf('d1')));
    await stage.agentctl(['dispatch', contractOf('d4')], { exit: EXIT.decision, shows: ['TAKEOVER_REQUIRED'] });
  },
};

export const takeover: Scene = {
  title: 'The lead takes over, and may not touch the tests',
  async play(stage) {
    stage.say('The lead is whoever writes the contracts: you, or your own agent. Here it is a script too.');
    await stage.agentctl(['takeover', TASK], { exit: EXIT.ok, shows: ['Math.trunc(page)', VALIDATION] });

    stage.say('The scripted lead tries a shortcut, and makes the test expect the wrong answer.');
    const [right, wrong] = ["assert.equal(pageFor('abc'), 1)", "assert.equal(pageFor('abc'), NaN)"];
    stage.edit(SPEC, right, wrong);
    await stage.agentctl(['dispatch', VALIDATION, '--wait'], {
      exit: EXIT.decision,
      shows: ['TAKEOVER_VIOLATION', SPEC],
    });

    stage.say('It puts the test back, fixes the source, and dispatches the drafted validation again.');
    stage.edit(SPEC, wrong, right);
    stage.edit(SOURCE, 'Math.max(1, Math.trunc(page))', 'Math.max(1, Math.trunc(page) || 1)');
    await stage.agentctl(['dispatch', VALIDATION, '--wait'], {
      exit: EXIT.ok,
      shows: ['SUCCESS', '3 of 3 tests passed'],
    });
  },
};

export const delivery: Scene = {
  title: 'The work is accepted and reported',
  async play(stage) {
    stage.say(
      'accept makes sure that the evidence is intact and the files are still the ones that were checked. ' +
        'It closes the task and prints a report for a pull request.',
    );
    await stage.agentctl(['accept', VALIDATION, '--by', 'the scripted lead'], {
      exit: EXIT.ok,
      shows: ['the scripted lead', SOURCE],
    });
  },
};
