import { type CommitProvisions, commitProvisions } from '../../../checkout/provision.ts';
import type { Config } from '../../../config/config.ts';
import type { Result } from '../../../evidence/result.ts';
import type { Warning } from '../../../system/errors.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';

/** What the worktree of a task or a landing gets besides the committed files. */
export const provisionsOf = ({ pipeline, ignore }: Config): CommitProvisions => commitProvisions(pipeline, ignore);

export function failedInstallWarning(result: Result): Warning {
  const message = `Packages could not be installed in run ${result.runId}. ${summarizeFailure(result)}`;
  return { code: 'SETUP_FAILED', message };
}
