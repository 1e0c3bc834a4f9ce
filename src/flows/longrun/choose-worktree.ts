import { historyOf } from '../../attempts/history.ts';
import type { Config } from '../../config/config.ts';
import { isLive } from '../../ledger/runs.ts';
import { refusal, type Warning, warningsFrom } from '../../system/errors.ts';
import { isInHome } from '../../system/home.ts';
import type { LongrunRecord } from './record.ts';

/** A long run stays where its first worker began. Until then the flag decides, and for a new one also the configuration. */
export function chooseWorktree(
  root: string,
  asked: boolean | undefined,
  earlier: LongrunRecord | undefined,
  config: Config,
): { worktree: boolean; warnings: Warning[] } {
  if (isInHome(root)) return { worktree: false, warnings: [] };
  if (earlier === undefined) return { worktree: asked ?? config.worktree, warnings: [] };

  const was = earlier.worktree === true;
  const hasBegun = () => historyOf(earlier.task).runs.some((run) => run.attemptCounted || isLive(run));
  if (asked === undefined || asked === was || !hasBegun()) return { worktree: asked ?? was, warnings: [] };
  if (was) {
    const message = 'The long run began in a worktree, and goes on there until it is done.';
    return { worktree: true, warnings: warningsFrom({ WORKTREE_KEPT: message }) };
  }

  throw refusal(
    'WORK_IN_WORKSPACE',
    'This long run began in your workspace. A worktree would take its work so far for the old code.',
    'Go on without --worktree, or add --force-init to start again from the files as they are.',
  );
}
