import { fullTaskName, historyOf } from '../../attempts/history.ts';
import { taskStatusOf } from '../../attempts/task-state.ts';
import { installedDefaultWorker, noWorkerInstalled } from '../../config/choose-worker.ts';
import { slugify } from '../../contract/draft.ts';
import type { Overrides } from '../../job/plan.ts';
import { isLive } from '../../ledger/runs.ts';
import type { TaskName } from '../../ledger/tasks.ts';
import { loadProjectConfig } from '../../project/config.ts';
import { projectOf } from '../../project/identity.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { locateBranch } from '../../runs/branch.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { refusal, usageError } from '../../system/errors.ts';
import { sha256 } from '../../system/hash.ts';
import { prepareHome, refuseHomeInside } from '../../system/home.ts';
import { isFolder } from '../../system/paths.ts';
import { oneLine, plural, shellWord } from '../../system/text.ts';
import { closeTask } from '../../tasks/decide.ts';
import { runAttempts } from '../runtime/attempt-loop.ts';
import { writeFlowContract } from '../runtime/contracts.ts';
import { type FlowObserver, RunDriver, reportWarnings } from '../runtime/driver.ts';
import { lockFlow } from '../runtime/lock.ts';
import { runFlow } from '../runtime/run-flow.ts';
import { agentNamed, requireInstalled } from '../runtime/workers.ts';
import { draftReview, type ReviewRequest } from './contract.ts';
import { type Reviewed, reviewEnding } from './ending.ts';
import type { FailOn } from './findings.ts';

export interface ReviewOptions extends ReviewRequest {
  /** A branch or commit. By default it is chosen as for `prove`. */
  base?: string | undefined;
  failOn: FailOn;
  overrides: Pick<Overrides, 'worker' | 'model' | 'sandbox' | 'timeoutSeconds'>;
}

/**
 * Has an agent review the current branch and its uncommitted edits against their merge base. Each review is a task of its
 * own, closed when it has been reported, so that no cap is ever reached.
 */
export async function reviewBranch(folder: string, options: ReviewOptions, observer: FlowObserver = {}) {
  refuseIfNested('start a review');
  if (options.sarif !== undefined) refuseUnusableOutput(options.sarif);
  const located = await locateBranch(folder, options.base);
  const { tree, base, mergeBase } = located;
  refuseHomeInside(tree);
  prepareHome();

  const loaded = loadProjectConfig(tree);
  const { config } = loaded;
  reportWarnings(observer, loaded.warnings);
  const draft = await draftReview(located, options, config);
  const name = options.overrides.worker ?? installedDefaultWorker(loaded, tree);
  if (name === null) throw noWorkerInstalled();
  const worker = agentNamed(config, name, 'The worker none cannot review.', 'Name an agent with --worker.');
  requireInstalled(config, worker, tree);

  const overrides = { ...options.overrides, worker: worker.name };
  const versions = draft.changes.map(({ path, after }) => [path, after?.hash]);
  const key = sha256(JSON.stringify([draft.fields, draft.body, versions, overrides]));
  const command = repeatCommandOf(options);
  const busy = () => refusal('TASK_BUSY', 'The same review is under way.', 'Follow it with: agentctl status');

  await recoverAbandonedRuns();
  const task = taskFor(projectOf(tree).key, `${slugify(draft.branch ?? 'head')}-${key.slice(0, 8)}`);
  const runs = () => historyOf(task).runs;
  const subject = {
    name: `review against ${base}`,
    workspace: tree,
    config,
    statusCommand: `agentctl task show ${shellWord(fullTaskName(task))}`,
    runs,
    lock: () => lockFlow('review', key, busy),
  };

  return runFlow<Reviewed>(subject, observer, async (watching, begin) => {
    begin();
    const files = plural(draft.changes.length, 'changed file');
    watching.onMessage?.(`Reviewing ${files} since ${mergeBase.slice(0, 12)}, the merge base with ${base}.`);

    const write = () => ({
      contract: writeFlowContract(task, draft.fields, draft.body),
      overrides,
      options: { config, flow: { command, projectChecks: [], guards: config.guards } },
    });
    const result = await runAttempts<SealedResult>(new RunDriver(watching), {
      runs,
      async next({ last }) {
        if (last !== undefined) return { end: last };
        const done = runs().findLast(({ deliverable }) => deliverable);
        return done === undefined ? { kind: 'attempt', write } : { kind: 'follow', run: done };
      },
    });

    // If the SARIF file cannot be written, the task stays open, and repeating the command costs no second review.
    const ending = reviewEnding(result, located, draft, { ...options, command });
    await closeTask(tree, fullTaskName(task), { by: 'review', reason: ending.message });
    return ending;
  });
}

/** The task of a command that was interrupted while it reviewed the very same thing, or else a new one. */
function taskFor(projectKey: string, stem: string): TaskName {
  for (let number = 1; ; number++) {
    const task = { projectKey, phaseId: 'review', taskId: number === 1 ? stem : `${stem}-${number}` };
    const { state, used, runs } = taskStatusOf(historyOf(task));
    if (state === 'open' && (used.review === 0 || runs.some(isLive))) return task;
  }
}

function refuseUnusableOutput(file: string): void {
  if (file.trim() === '' || file.endsWith('/') || isFolder(file))
    throw usageError(
      'USAGE',
      `--sarif needs a file's name, not "${oneLine(file)}".`,
      'For example: --sarif review.sarif',
    );
}

function repeatCommandOf({ base, focus, scope, failOn, sarif, overrides }: ReviewOptions): string {
  const { worker, model, sandbox, timeoutSeconds: timeout } = overrides;
  const flags = { focus, 'fail-on': failOn === 'high' ? undefined : failOn, sarif, worker, model, timeout };
  const words = [
    ...(base ? [base] : []),
    ...Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, String(value)])),
    ...(sandbox === undefined ? [] : [sandbox ? '--sandbox' : '--no-sandbox']),
    ...(scope?.length ? ['--scope', ...scope] : []),
  ];
  return ['agentctl', 'review', ...words].map(shellWord).join(' ');
}
