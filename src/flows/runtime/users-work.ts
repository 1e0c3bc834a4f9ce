import { historyOf } from '../../attempts/history.ts';
import { isMirrored } from '../../contract/contract.ts';
import { OPERATIONS } from '../../git/operation.ts';
import type { Observations } from '../../job/observations.ts';
import type { RunPlan } from '../../job/plan.ts';
import { observationsOf, taskNameOf } from '../../runs/plan.ts';
import { findSnapshot } from '../../snapshot/manifests.ts';
import { ownRepository, pathsOf } from '../../snapshot/snapshot.ts';
import { AgentctlError, type Notice, refusal } from '../../system/errors.ts';
import { isInHome } from '../../system/home.ts';
import { listSome } from '../../system/text.ts';
import { refuseUnexplainedChanges } from '../../tasks/unexplained.ts';
import { namedByWorker } from '../../verdict/claims.ts';
import { mayLoseWork } from '../../verdict/side-effects.ts';
import { NO_WORKER } from '../../workers/worker.ts';

/* Nobody watches a flow. In the user's own checkout it stops and asks where going on could bury the user's work. */

const QUESTIONS = ['UNEXPLAINED_CHANGE', 'GIT_OPERATION_CHANGED', 'UNCOMMITTED_WORK_LOST'];
const WARNINGS = ['UNCOMMITTED_WORK_LOST', 'GIT_OPERATION_CHANGED', 'HOOK_PUT_BACK', 'STATE_PUT_BACK'];

export function isQuestionForUser(error: unknown): error is AgentctlError {
  return error instanceof AgentctlError && QUESTIONS.includes(error.code);
}

export async function askBeforeRun(plan: RunPlan): Promise<void> {
  if (worksInUsersCheckout(plan)) await refuseUnexplainedChanges(historyOf(taskNameOf(plan)), plan.workspace);
}

/** `undo` can bring the user's work back only until the next worker has changed the same files. */
export function askAfterRun(plan: RunPlan): void {
  if (!worksInUsersCheckout(plan)) return;

  const observations = observationsOf(plan.runId);
  refuseEndedOperation(plan, observations);
  if (!plan.flow?.stopsOnLostWork) refuseLostWork(plan, observations);
}

/** A worker that names a file which it deleted has done so on purpose. */
function refuseLostWork({ runId, workspace }: RunPlan, observations: Observations): void {
  if (!observations.warnings.some(({ code }) => code === 'UNCOMMITTED_WORK_LOST')) return;

  const isNamed = namedByWorker(observations, workspace);
  const lost = pathsOf(observations.changes.filter((change) => mayLoseWork(change) && !isNamed(change)));
  if (lost.length === 0) return;

  throw refusal(
    'UNCOMMITTED_WORK_LOST',
    `Work that was not committed has been lost during run ${runId}, and its worker did not say so: ${listSome(lost)}.`,
    `If you want it, bring it back with \`agentctl undo ${runId}\`, and commit or stash it. Then repeat the command.`,
  );
}

function refuseEndedOperation(plan: RunPlan, { snapshots, warnings }: Observations): void {
  if (!warnings.some(({ code }) => code === 'GIT_OPERATION_CHANGED')) return;

  const before = findSnapshot(snapshots.before ?? '');
  const operation = before && ownRepository(before)?.gitState?.operation;
  if (!operation) return;

  throw refusal(
    'GIT_OPERATION_CHANGED',
    `When run ${plan.runId} began, ${OPERATIONS[operation].name} was under way. It has been ended.`,
    `Unless you did that yourself, bring it back with \`agentctl undo ${plan.runId}\`, and finish it. Then repeat the command.`,
  );
}

/** Those of a run's warnings that a later run, which passes, must not hide. */
export function warningsForUser(plan: RunPlan, warnings: Notice[]): Notice[] {
  return worksInUsersCheckout(plan) ? warnings.filter(({ code }) => WARNINGS.includes(code)) : [];
}

/** Nobody else works in a mirror, or in a worktree in the home. */
function worksInUsersCheckout({ worker, contract, workspace }: RunPlan): boolean {
  return worker.kind !== NO_WORKER && !isMirrored(contract.taskType) && !isInHome(workspace);
}
