import fs from 'node:fs';
import { historyOf } from '../../attempts/history.ts';
import { isReportTask } from '../../contract/contract.ts';
import { GIT_OPERATIONS } from '../../git/operation.ts';
import type { Observations } from '../../job/observations.ts';
import type { RunPlan } from '../../job/plan.ts';
import { undosInWorkspace } from '../../ledger/undos.ts';
import { observationsOf, taskNameOf } from '../../runs/stored-run.ts';
import { findSnapshot } from '../../snapshot/manifests.ts';
import { ownRepository, pathsOf } from '../../snapshot/snapshot.ts';
import { AgentctlError, EXIT, refusal, type Warning } from '../../system/errors.ts';
import { writeAtomically } from '../../system/files.ts';
import { isInHome, runPath } from '../../system/home.ts';
import { listSome } from '../../system/text.ts';
import { refuseUnexplainedChanges } from '../../tasks/unexplained-violations.ts';
import { namedByWorker } from '../../verdict/claims.ts';
import { mayLoseWork } from '../../verdict/side-effects.ts';
import { NO_WORKER } from '../../workers/worker.ts';

/* A flow runs unattended. In the user's own workspace, it stops and asks where going on could destroy the user's work. */

const QUESTIONS = ['UNEXPLAINED_CHANGE', 'GIT_OPERATION_CHANGED', 'UNCOMMITTED_WORK_LOST'];
const WARNINGS_IN_USERS_CHECKOUT = ['UNCOMMITTED_WORK_LOST', 'GIT_OPERATION_CHANGED', 'HOOK_PUT_BACK'];
const WARNINGS_ANYWHERE = [
  ...['STATE_PUT_BACK', 'CHANGED_OUTSIDE_WORKSPACE', 'FILES_KEPT', 'SETUP_FAILED'],
  ...['NOT_IN_WORKTREE', 'SANDBOX_KEPT', 'SANDBOX_DROPPED'],
];

export function isQuestionForUser(error: unknown): error is AgentctlError {
  return error instanceof AgentctlError && QUESTIONS.includes(error.code);
}

/** The next worker would be told to revert changes that may be the user's. */
export async function refuseIfUsersWorkAtRisk(plan: RunPlan): Promise<void> {
  if (worksInUsersCheckout(plan)) await refuseUnexplainedChanges(historyOf(taskNameOf(plan)), plan.workspace);
}

export type UsersFilesAmong = (wiped: string[]) => Promise<string[]>;

export class UsersWorkLost extends AgentctlError {
  readonly runId: string;
  readonly paths: string[];

  constructor(runId: string, paths: string[]) {
    const message = `Work that was not committed has been lost during run ${runId}, and its worker did not say so: ${listSome(paths)}.`;
    const hint = `If you want it, bring it back with \`agentctl undo ${runId}\`, and commit or stash it. Then repeat the command.`;
    super(EXIT.decision, 'UNCOMMITTED_WORK_LOST', message, hint);
    this.runId = runId;
    this.paths = paths;
  }
}

/**
 * `undo` can bring the user's work back only until the next worker has changed the same files. The user is asked once
 * for each run, also if it ended while no flow was watching. Repeating the command is the answer.
 */
export async function refuseIfUsersWorkLost(plan: RunPlan, usersFilesAmong?: UsersFilesAmong): Promise<void> {
  const asked = runPath(plan.runId, 'user-was-asked');
  const wasUndone = () => undosInWorkspace(plan.workspace).some(({ runId }) => runId === plan.runId);
  if (!worksInUsersCheckout(plan) || fs.existsSync(asked)) return;

  const question = await questionAbout(plan, usersFilesAmong);
  if (question === undefined || wasUndone()) return;
  writeAtomically(asked, '');
  throw question;
}

async function questionAbout(plan: RunPlan, usersFilesAmong?: UsersFilesAmong): Promise<AgentctlError | undefined> {
  const observations = observationsOf(plan.runId);
  const aboutOperation = endedOperationError(plan, observations);
  if (aboutOperation || !observations.warnings.some(({ code }) => code === 'UNCOMMITTED_WORK_LOST'))
    return aboutOperation;

  // A worker that names a file which it deleted has done so on purpose.
  const isNamed = namedByWorker(observations, plan.workspace);
  const wiped = pathsOf(observations.changes.filter((change) => mayLoseWork(change) && !isNamed(change)));
  const lost = (await usersFilesAmong?.(wiped)) ?? wiped;
  return lost.length > 0 ? new UsersWorkLost(plan.runId, lost) : undefined;
}

function endedOperationError(plan: RunPlan, { snapshots, warnings }: Observations): AgentctlError | undefined {
  if (!warnings.some(({ code }) => code === 'GIT_OPERATION_CHANGED')) return undefined;

  const before = findSnapshot(snapshots.before ?? '');
  const operation = before && ownRepository(before)?.gitState?.operation;
  if (!operation) return undefined;

  return refusal(
    'GIT_OPERATION_CHANGED',
    `When run ${plan.runId} began, ${GIT_OPERATIONS[operation].name} was under way. It has been ended.`,
    `Unless you did that yourself, bring it back with \`agentctl undo ${plan.runId}\`, and finish it. Then repeat the command.`,
  );
}

/** Those of a run's warnings that a later run, which passes, must not hide. */
export function warningsForUser(plan: RunPlan, warnings: Warning[]): Warning[] {
  const codes = [...WARNINGS_ANYWHERE, ...(worksInUsersCheckout(plan) ? WARNINGS_IN_USERS_CHECKOUT : [])];
  return warnings.filter(({ code }) => codes.includes(code));
}

/** Nobody else works in a read-only checkout, or in a worktree in the home. */
function worksInUsersCheckout({ worker, contract, workspace }: RunPlan): boolean {
  return worker.kind !== NO_WORKER && !isReportTask(contract.taskType) && !isInHome(workspace);
}
