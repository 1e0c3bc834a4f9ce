import { taskStatusOf } from '../../attempts/task-state.ts';
import { currentBranch, hasBranch, tipOf } from '../../git/branch.ts';
import { committedFile, pathsIn } from '../../git/commit.ts';
import {
  anyMessageContains,
  type Commit,
  changedBetween,
  commitsAlsoIn,
  commitsOnlyIn,
  describeCommit,
  formerTipsOf,
  newestOf,
  withDescendants,
} from '../../git/history.ts';
import { readHead } from '../../git/repository.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { observationsOf } from '../../runs/stored-run.ts';
import { type Change, isIgnored, ownRepository } from '../../snapshot/snapshot.ts';
import { refusal } from '../../system/errors.ts';
import { sha256 } from '../../system/hash.ts';
import { listSome, oneLine, shellWord } from '../../system/text.ts';
import { snapshotsAround } from '../runtime/commit.ts';
import { branchOf, commitMessages } from './phase.ts';
import { type PhasePlan, type Step, stepKind } from './plan-files.ts';
import type { StepStop } from './step-stops.ts';
import { PHASE_RUN, stepHistory } from './step-task.ts';

/* History that was rewritten while a phase was under way. Removed commits must not come back, or count as done. */

const STEP_SUBJECT = /feat\((.+?)\): step /;

/** Switching to the phase's branch would bring back what has been removed from the branch that it was begun on. */
export async function refuseRewrittenBase(root: string, branch: string): Promise<void> {
  const base = await currentBranch(root);
  if (base === null || !(await hasBranch(root, branch)) || !(await hasBranch(root, base))) return;

  const tip = `refs/heads/${branch}`;
  const commits = await commitsOnlyIn(root, tip, ['HEAD']);
  const neverOnBase = await commitsOnlyIn(root, tip, ['HEAD', ...(await formerTipsOf(root, base))]);
  // Its steps may have been merged to try them, and the base reset again.
  const own = withDescendants(commits, ({ message }) => {
    const phase = STEP_SUBJECT.exec(message)?.[1];
    return phase !== undefined && branchOf({ phase }) === branch;
  });
  for (const { id } of neverOnBase) own.add(id);

  const rebased = await commitsAlsoIn(root, tip, 'HEAD');
  const removed = commits.filter(({ id }) => !own.has(id) && !rebased.has(id));
  if (removed.length === 0) return;

  const rebase = `git rebase --onto ${shellWord(base)} ${newestOf(removed).at(-1)?.slice(0, 12)} ${shellWord(branch)}`;
  throw refusal(
    'BASE_REWRITTEN',
    `${base} was rewritten, and ${branch} still has what was removed from it: ${describe(removed)}.`,
    `Drop that with \`${rebase}\`, or keep it with \`git switch ${shellWord(branch)}\`. Then repeat the command.`,
  );
}

/** Uncommitting a run's work would restore commits that were removed while it ran, perhaps by the user. */
export async function rewriteDuring(plan: PhasePlan, runs: RunRecord[]): Promise<StepStop | undefined> {
  for (const { id } of runs.toReversed()) {
    const [was, is] = snapshotsAround(id).map((one) => one && ownRepository(one));
    if (!was?.head || is === undefined || (was.head === is.head && was.branch === is.branch)) continue;

    const tip = await tipOf(plan.root, branchOf(plan));
    if (tip === null || (await readHead(plan.root)) !== is.head) continue;

    const removed = await commitsOnlyIn(plan.root, was.head, [tip]);
    if (removed.length === 0 || (await wasOnlyAddedTo(plan.root, removed, tip))) continue;
    return {
      status: 'blocked',
      reason: `During run ${id}, ${branchOf(plan)} was rewritten and lost ${describe(removed)}. If that was not you, bring it back with \`git reset --soft ${was.head}\`.`,
    };
  }
  return undefined;
}

/** A worker's `git commit --amend` usually takes nothing away, and can be undone like any other commit. */
async function wasOnlyAddedTo(root: string, [commit, ...others]: Commit[], tip: string): Promise<boolean> {
  if (commit === undefined || others.length > 0 || commit.parents.length > 1) return false;

  const changed = new Set(await changedBetween(root, commit.id, tip));
  return changed.size > 0 && !(await pathsIn(root, commit.id)).some((file) => changed.has(file));
}

/** The index still says `completed` after a step's commit has been dropped, or undone with `git reset`. */
export async function refuseMissingWork(plan: PhasePlan): Promise<void> {
  for (const step of plan.steps.filter((candidate) => stepKind(candidate) === 'completed')) {
    if (!(await isWorkMissing(plan, step))) continue;

    throw refusal(
      'STEP_COMMIT_GONE',
      `Step ${step.step} is marked completed, but ${branchOf(plan)} no longer has its commit or its changes.`,
      `Commit them again, or set its status in phases/${plan.dir}/index.json: to pending to have it done again, or to skipped.`,
    );
  }
}

/** A commit that was squashed or reworded leaves its changes behind. */
async function isWorkMissing(plan: PhasePlan, step: Step): Promise<boolean> {
  const history = stepHistory(plan, step);
  const { state, runs } = taskStatusOf(history);
  if (state !== 'accepted' || history.decisions.at(-1)?.by !== PHASE_RUN) return false;

  const { code } = commitMessages(plan, step);
  if ((await readHead(plan.root)) !== null && (await anyMessageContains(plan.root, 'HEAD', code))) return false;

  const changes = runs.flatMap(({ id }) => observationsOf(id).changes).filter((one) => !isIgnored(one));
  const earliest = new Map(changes.toReversed().map((change): [string, Change] => [change.path, change]));
  for (const { path, before } of earliest.values()) {
    const bytes = await committedFile(plan.root, 'HEAD', path);
    if ((bytes && sha256(bytes)) !== before?.hash) return false;
  }
  return earliest.size > 0;
}

function describe(commits: Commit[]): string {
  return listSome(commits.map((commit) => oneLine(describeCommit(commit), 80)));
}
