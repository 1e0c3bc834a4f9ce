import { type TaskHistory, taskStatusOf } from '../../attempts/task-state.ts';
import { differsFromHead, findCommit, matchIndexToHead, pathsIn, takeBackHead } from '../../git/commit.ts';
import { readHead } from '../../git/repository.ts';
import type { SupervisedGit } from '../../git/supervised-git.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { observationsOf } from '../../runs/stored-run.ts';
import { refusal } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { driftSince } from '../../tasks/drift.ts';
import { commitThroughHooks } from '../runtime/commit.ts';
import { onPhaseBranch } from './branch.ts';
import { stepOwnership } from './ownership.ts';
import { commitMessages } from './phase.ts';
import type { PhasePlan, Step } from './plan-files.ts';

type StepCommitResult =
  | { outcome: 'committed'; leftOut?: string[] }
  /** The files are not those that passed, and must be checked again. `passedHooks`: the hooks rewrote them and then passed. */
  | { outcome: 'unchecked'; passedHooks: boolean }
  | { outcome: 'mixed'; paths: string[] };

interface PassedStep {
  plan: PhasePlan;
  step: Step;
  history: TaskHistory;
  run: RunRecord;
}

/** One of the step's two commits, if it has been made since the step's current cycle began. */
export async function findStepCommit({ plan, step, history }: Omit<PassedStep, 'run'>, which: 'code' | 'bookkeeping') {
  const first = taskStatusOf(history)
    .runs.map(({ id, createdAt }) => ({ ...observationsOf(id), createdAt }))
    .find(({ snapshots }) => snapshots.before !== undefined);
  if (first === undefined) return null;

  const since = { commit: first.baseline.head, time: Date.parse(first.createdAt) };
  return findCommit(plan.root, since, commitMessages(plan, step)[which]);
}

/** Commits exactly the files that the step changed and the checks passed. Safe to repeat from any point. */
export function commitStep(checked: PassedStep, options: SupervisedGit & { skipHooks: boolean }) {
  const { plan, step, history, run } = checked;
  const { root } = plan;
  const hasChanged = async () => (await driftSince(run, history)).changedSince.length > 0;

  return onPhaseBranch(plan, async (): Promise<StepCommitResult> => {
    const made = await findStepCommit(checked, 'code');
    const isAtHead = made !== null && made === (await readHead(root));
    if (isAtHead) await matchIndexToHead(root, await pathsIn(root, made));
    if (made !== null && !isAtHead) return { outcome: 'committed' };

    if (await hasChanged()) {
      if (isAtHead) await takeBackHead(root);
      return { outcome: 'unchecked', passedHooks: false };
    }
    if (isAtHead) return { outcome: 'committed' };

    const { own, mixed, leftOut } = await stepOwnership(plan, step);
    if (mixed.length > 0) return { outcome: 'mixed', paths: mixed };

    const request = { ...options, message: commitMessages(plan, step).code, paths: own };
    const { wasRewritten, hookFailure } = await commitThroughHooks(request, hasChanged);
    if (hookFailure !== null) return { outcome: 'unchecked', passedHooks: false };

    const unseen = await differsFromHead(root, own);
    if (!wasRewritten && unseen.length === 0) return { outcome: 'committed', leftOut };

    await takeBackHead(root);
    if (wasRewritten) return { outcome: 'unchecked', passedHooks: true };
    const message = `A commit hook put other content into the commit than was checked: ${listSome(unseen)}.`;
    throw refusal('COMMIT_FAILED', message, 'Mend the hook and repeat the command.');
  });
}
