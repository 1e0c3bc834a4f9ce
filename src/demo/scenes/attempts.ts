import { EXIT } from '../../system/errors.ts';
import type { Scene } from '../stage.ts';
import { fixContract } from './contract.ts';

export const falseClaim: Scene = {
  title: 'The worker claims success, and is caught',
  async play(stage) {
    stage.say(
      'The worker here is a script, not a model; everything else is real. ' +
        'It makes a wrong fix and reports that all tests pass. agentctl runs them itself.',
    );
    await stage.agentctl(['dispatch', fixContract(1), '--wait'], {
      exit: EXIT.failed,
      shows: ['CHECK_FAILED', 'Claimed 5 of 5 tests passing, but 1 of 5 failed'],
    });
  },
};

export const honestFix: Scene = {
  title: 'The second attempt is verified',
  async play(stage) {
    stage.say(
      'retry writes the next contract from the goal, the failure and the diff so far. ' +
        'This time the scripted worker fixes the bug.',
    );
    await stage.agentctl(['retry', fixContract(1)], { exit: EXIT.ok, shows: [fixContract(2)] });
    await stage.agentctl(['dispatch', fixContract(2), '--wait'], {
      exit: EXIT.ok,
      shows: ['SUCCESS', 'attempt 2', '5 of 5 tests passed'],
    });

    stage.say('The diff comes from snapshots taken before and after the run, not from the worker.');
    await stage.agentctl(['diff', fixContract(2)], { exit: EXIT.ok, shows: ['Math.ceil'] });
  },
};
