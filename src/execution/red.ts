import path from 'node:path';
import { createScratchCopy } from '../checkout/scratch-copy.ts';
import type { CheckOutcome } from '../checks/outcome.ts';
import { fetchContents } from '../snapshot/patch.ts';
import { restoreFiles } from '../snapshot/restore-files.ts';
import { reversed, type Snapshot } from '../snapshot/snapshot.ts';
import type { RunConsole } from './console.ts';
import type { Job } from './job.ts';
import { mirrorPath, type Observations, type RedProof } from './observations.ts';
import { runChecks } from './run-checks.ts';
import { taskChanges } from './task-changes.ts';
import { evidenceMatcher } from './weakened-tests.ts';

/**
 * Runs the checks on the task's tests without its code, in a scratch copy. A failure there proves something only if the
 * copy can pass at all, so they are then run once more with the code put in.
 */
export async function proveRed(
  job: Job,
  { leadEdits, changes }: Observations,
  after: Snapshot,
  runConsole: RunConsole,
  cancel: AbortSignal,
): Promise<RedProof> {
  const isTest = evidenceMatcher(job.plan);
  const code = taskChanges(job.background, [...leadEdits, ...changes], after, job).filter(
    (change) => !isTest(change.path),
  );
  await fetchContents(code, after);

  const root = mirrorPath(job.plan.runId);
  const scratch = { workspace: root, hooksFolder: null };
  // A package that is installed as editable would otherwise be imported from the workspace, new code and all.
  const env = {
    PYTHONPATH: [path.join(root, 'src'), root, process.env.PYTHONPATH].filter(Boolean).join(path.delimiter),
  };

  const round = async (label: string) => {
    const outcomes: CheckOutcome[] = [];
    for await (const outcome of runChecks(job, runConsole, { root, cancel, label, env })) outcomes.push(outcome);
    return outcomes;
  };

  createScratchCopy(after, root);
  restoreFiles(scratch, code.map(reversed));
  const withoutCode = await round('Without the new code');
  if (withoutCode.every(({ failure }) => failure === null)) return { withoutCode, withCode: [] };

  // Afresh, since a build tool that goes by file times could take the old code's output for current.
  createScratchCopy(after, root);
  return { withoutCode, withCode: await round('With it, in the same kind of copy') };
}
