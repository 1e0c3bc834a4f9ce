import { historyOf } from '../../attempts/history.ts';
import { foundingRun, standingOf, type TaskHistory } from '../../attempts/task-state.ts';
import { isMirrored } from '../../contract/contract.ts';
import type { Overrides, RunPlan } from '../../job/plan.ts';
import type { Lock } from '../../ledger/locks.ts';
import { getTask } from '../../ledger/tasks.ts';
import { settleAll } from '../../runs/abandoned.ts';
import { freeze } from '../../runs/freeze.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { taskNameOf } from '../../runs/plan.ts';
import { refuseOtherContent } from '../../runs/repeat.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { refusal, usageError } from '../../system/errors.ts';
import { isWithin, realPath } from '../../system/paths.ts';
import { shellWord } from '../../system/text.ts';
import { findingsAbout } from '../../tasks/accept.ts';
import { recheck } from '../../tasks/recheck.ts';
import { draftRetry } from '../../tasks/retry.ts';
import { type Spending, spendingOf } from '../../tasks/spending.ts';
import { briefTakeover } from '../../tasks/takeover.ts';
import { blockingFindings } from '../../workers/answer/answer.ts';
import { NO_WORKER, type Worker } from '../../workers/worker.ts';
import { type Announced, announcingEnding } from '../runtime/announce-ending.ts';
import { type Budget, limitReached, unmeasurable } from '../runtime/budget.ts';
import { flowContractsFolder } from '../runtime/contracts.ts';
import { Driver, type FlowObserver } from '../runtime/driver.ts';
import { lockFlow } from '../runtime/lock.ts';
import { isQuestionForUser } from '../runtime/users-work.ts';
import { requireInstalled, withFallbacks, workerNamed } from '../runtime/workers.ts';
import { accountFor, writeLeadContract, writeReview } from './contracts.ts';
import { type Move, nextMove } from './moves.ts';
import { askUser, atLimit, type Ending, finish, stop } from './outcome.ts';

export interface SolveOptions extends Budget {
  overrides?: Overrides | undefined;
  /** The worker that reviews each deliverable run. */
  reviewer?: string | undefined;
  /** The worker that takes over when the attempts are spent. */
  lead?: string | undefined;
}

export interface Solved extends Ending {
  phaseId: string;
  taskId: string;
  title: string;
  /** The runs of the task's current cycle, and what they used. */
  runs: string[];
  spending: Spending;
}

/** The caps bound everything but rechecks, which a person who keeps editing could call for without end. */
const MOST_RECHECKS = 3;

/** Runs a contract's whole loop unattended: dispatch, rescue, retry, review, takeover. It reverts nothing. */
export async function solve(
  file: string,
  options: SolveOptions,
  observer: FlowObserver = {},
): Promise<Solved & Announced> {
  refuseIfNested('solve a contract');
  const { plan } = freeze(file, options.overrides);
  const workers = withFallbacks(plan.config, [plan.worker, ...helpersOf(plan, options)]);
  for (const warning of unmeasurable(workers, options)) observer.onWarning?.(warning);

  const task = `${plan.contract.phaseId}/${plan.contract.taskId}`;
  const subject = {
    name: `solve ${task}`,
    workspace: plan.workspace,
    config: plan.config,
    lookWith: `agentctl task show ${shellWord(task)}`,
    runs: () => standingOf(historyOf(taskNameOf(plan))).runs,
  };
  return announcingEnding(subject, observer, (watching, begin) => solveAlone(plan, options, watching, begin));
}

async function solveAlone(
  plan: RunPlan,
  options: SolveOptions,
  observer: FlowObserver,
  begin: () => void,
): Promise<Solved> {
  const lock = lockTask(plan);
  try {
    await settleAll();
    refuseOtherContent(
      historyOf(taskNameOf(plan)).runs.findLast(({ dispatchId }) => dispatchId === plan.contract.dispatchId),
      plan,
    );

    begin();
    const ending = await play(plan, options, observer);

    const { phaseId, taskId, title } = plan.contract;
    const { runs } = standingOf(historyOf(taskNameOf(plan)));
    return { ...ending, phaseId, taskId, title, runs: runs.map(({ id }) => id), spending: spendingOf(runs) };
  } finally {
    lock.release();
  }
}

async function play(plan: RunPlan, options: SolveOptions, observer: FlowObserver): Promise<Ending> {
  const limitNow = () => limitReached(spendingOf(standingOf(historyOf(taskNameOf(plan))).runs), options);
  const witnessed = new Set<string>();
  const onResult = (result: SealedResult) => {
    witnessed.add(result.runId);
    observer.onResult?.(result);
  };

  const driver = new Driver({ ...observer, onResult }, () => limitNow() === null);
  let last: SealedResult | null = null;
  let rechecks = 0;

  for (;;) {
    const history = historyOf(taskNameOf(plan));
    const move = await nextMove({
      history,
      dispatchId: plan.contract.dispatchId,
      taskType: plan.contract.taskType,
      hasReviewer: options.reviewer !== undefined,
      hasLead: options.lead !== undefined,
      witnessed: ({ id }) => witnessed.has(id),
      isOwnReview: ({ contractPath }) => isWithin(realPath(flowContractsFolder(plan.project.key)), contractPath),
      hasBlockingFindings: (review) => blockingFindings(readSealedResult(review)).length > 0,
      isStale: async (run) => !isMirrored(run.taskType) && (await findingsAbout(run, history)).changedSince.length > 0,
    });

    if (move.kind === 'finish')
      return finish(move.run, move.review, history, {
        ...observer,
        joinsQueue: true,
        hasJustEnded: witnessed.has(move.run.id),
      });
    if (move.kind === 'stop') {
      const limit = move.why === 'run' && last?.next.action === 'wait' ? limitNow() : null;
      return limit === null ? stop(move, history, flowContractsFolder(plan.project.key)) : atLimit(limit, last);
    }
    if (move.kind === 'recheck' && ++rechecks > MOST_RECHECKS) {
      throw refusal(
        'STALE_RESULT',
        "The task's files keep changing after they have been checked.",
        'Stop whatever edits them, and repeat the command.',
      );
    }

    const isFree = move.kind === 'recheck' || (move.kind === 'follow' && move.run.finishedAt === null);
    const limit = isFree ? null : limitNow();
    if (limit !== null) return atLimit(limit, last);

    try {
      last = await make(move, { plan, history, options, driver });
    } catch (error) {
      if (isQuestionForUser(error)) return askUser(error, historyOf(taskNameOf(plan)));
      throw error;
    }
  }
}

interface Solving {
  plan: RunPlan;
  history: TaskHistory;
  options: SolveOptions;
  driver: Driver;
}

async function make(
  move: Exclude<Move, { kind: 'finish' | 'stop' }>,
  { plan, history, options, driver }: Solving,
): Promise<SealedResult> {
  const folder = flowContractsFolder(plan.project.key);

  switch (move.kind) {
    case 'start':
      return driver.run(plan.contract, plan.overrides);
    case 'follow':
      return driver.follow(move.run.id);
    case 'again':
      return move.run.contractPath === plan.contract.path
        ? driver.run(plan.contract, plan.overrides)
        : driver.again(move.run.id);
    case 'recheck':
      return driver.follow((await recheck(move.run.id)).runId);
    case 'retry': {
      const contract = await draftRetry(move.run.id, { account: accountFor(move.cause), folder });
      return driver.run(contract, { worker: plan.overrides.worker, model: plan.overrides.model });
    }
    case 'review':
      return driver.run(writeReview(move.run, history, options.reviewer ?? ''));
    case 'lead':
      return driver.run(await writeLeadContract(move.cause, history, options.lead ?? ''), {}, { purpose: 'lead' });
    case 'dispatch-draft': {
      const { drafts } = await briefTakeover(getTask(history.runs[0]?.taskRef ?? 0), folder);
      const path = drafts[move.taskType === 'testing' ? 0 : 1];
      // A draft names its workspace, which may have moved since.
      if (path !== undefined) return driver.run({ path }, { workspace: foundingRun(history)?.workspace });
      throw refusal(
        'CHECK_EVIDENCE_MISSING',
        'The first contract has no checks with which to validate the takeover.',
        `agentctl takeover ${history.name}`,
      );
    }
  }
}

function helpersOf({ config, workspace }: RunPlan, { reviewer, lead }: SolveOptions): Worker[] {
  return [reviewer, lead]
    .filter((name) => name !== undefined)
    .map((name) => {
      const worker = workerNamed(config, name);
      if (worker.kind === NO_WORKER)
        throw usageError(
          'USAGE',
          'The worker none can neither review nor lead.',
          'Name an agent, or leave the flag out.',
        );

      requireInstalled(config, worker, workspace);
      return worker;
    });
}

function lockTask(plan: RunPlan): Lock {
  return lockFlow('solve', JSON.stringify(taskNameOf(plan)), () =>
    refusal(
      'TASK_BUSY',
      'Another solve is at work on this task.',
      `Follow it with: agentctl task show ${plan.contract.phaseId}/${plan.contract.taskId}`,
    ),
  );
}
