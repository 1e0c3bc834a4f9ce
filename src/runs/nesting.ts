import fs from 'node:fs';
import { hookFile } from '../job/hook-files.ts';
import { findRunById, isLive } from '../ledger/runs.ts';
import { refusal } from '../system/errors.ts';
import { runPath } from '../system/home.ts';

/**
 * A worker or a check may not do what the lead does. A run that it dispatched would also queue behind its own for ever.
 * Only this ledger's runs count, so a project whose tests run agentctl in another home is not affected.
 */
export function refuseIfNested(action: string): void {
  // Outside a run the ledger is not opened, since a sandboxed lead cannot open it.
  const runId = process.env.AGENTCTL_RUN_ID;
  if (!runId) return;
  const run = findRunById(runId);
  // The home that a sandboxed worker's hooks get has the run's files, but not its ledger.
  if (!(run === undefined ? fs.existsSync(hookFile(runPath(runId), 'context')) : isLive(run))) return;

  throw refusal(
    'NESTED_DISPATCH',
    `A worker or a check cannot ${action}, and this command was started inside run ${runId}.`,
    'Finish the task, and say in your answer what the lead should do. Tests that run agentctl need their own AGENTCTL_HOME.',
  );
}
