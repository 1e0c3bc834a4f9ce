import { EXIT } from '../../system/errors.ts';
import type { Scene } from '../stage.ts';

/** The contract for one attempt at the example's bug. Only the first comes with the example. */
export const fixContract = (attempt: number): string => `contracts/pages__last-page__d${attempt}.pending.md`;

export const contract: Scene = {
  title: 'A bug and a contract',
  async play(stage) {
    stage.say(
      'This is a temporary copy of a small pagination library that loses its last page. ' +
        'A contract says what to do, which files may change, and how the work is checked.',
    );
    stage.show(fixContract(1));
    await stage.agentctl(['validate', fixContract(1), '--strict'], { exit: EXIT.ok, shows: ['Keep the last page'] });
  },
};
