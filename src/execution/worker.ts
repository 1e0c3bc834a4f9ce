import fs from 'node:fs';
import { TASK_TYPE_RULES } from '../contract/contract.ts';
import { type HookContext, hookFile } from '../job/hook-files.ts';
import { hookHomeOf, hooksRunFolderOf, type Job, scratchFolderOf } from '../job/job.ts';
import { pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { pick } from '../system/collections.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { writeAtomically } from '../system/files.ts';
import { realPath } from '../system/paths.ts';
import { pathRules } from '../verdict/path-rules.ts';
import { stillOpen } from '../verdict/violations.ts';
import type { Assignment, WorkerProgress } from '../workers/adapter.ts';
import { runWorker } from '../workers/run-worker.ts';
import { NO_WORKER } from '../workers/worker.ts';
import type { JobInCheckout } from './execution.ts';
import { fillHookHome } from './hook-home.ts';
import { environmentFor, type OpenExecution } from './launcher.ts';

/** A worker that reports its usage with every line must not cost a write each time. */
const USAGE_INTERVAL_MS = 1000;

/** Runs the worker until it and every process that it started have ended, and records its answer. */
export async function recordWorker(execution: OpenExecution, prompt: string, before: Snapshot): Promise<void> {
  const { job, journal, launcher, checkout } = execution;
  const { worker, timeoutSeconds } = job.plan;
  if (worker.kind === NO_WORKER) return launcher.announce('No worker: only the checks run');

  const assignment = assignmentFor(execution, prompt, [before]);
  fs.mkdirSync(assignment.scratchFolder, { recursive: true });
  const policy = await launcher.policyFor('worker', checkout);
  if (policy) fillHookHome(job, before, policy);
  const hooksFolder = hooksRunFolderOf(job);

  let usageRecordedAt = 0;
  const onProgress = ({ sessionId, usage, activity }: WorkerProgress) => {
    if (activity !== undefined) launcher.showActivity(activity);
    if (sessionId !== undefined && sessionId !== journal.observations.sessionId) journal.record({ sessionId });
    if (usage !== undefined && Date.now() - usageRecordedAt > USAGE_INTERVAL_MS) {
      journal.record({ usage });
      usageRecordedAt = Date.now();
    }
  };
  const msSinceBusy = () =>
    Date.now() - (fs.statSync(hookFile(hooksFolder, 'heartbeat'), { throwIfNoEntry: false })?.mtimeMs ?? 0);

  launcher.announce(`Started the worker ${worker.name}`);
  const forHooks: HookContext = {
    root: realPath(checkout.root),
    snapshot: before.id,
    standingViolations: pathsOf(job.earlierWork.violations),
    deadline: Date.now() + timeoutSeconds * 1000,
    ...(policy && { sealed: job.sealedFiles }),
  };
  const contextFile = hookFile(hooksFolder, 'context');
  writeAtomically(contextFile, JSON.stringify(forHooks), { durable: false });
  const launch = launcher.launchFor('worker', checkout);
  const running = runWorker(assignment, (program) => launch({ ...program, msSinceBusy }), onProgress);
  const outcome = await running.finally(() => fs.rmSync(contextFile, { force: true }));

  const { exitCode, sessionId, usage, failure, answer, writtenFiles, warnings } = launcher.redactor.data(outcome);
  const allWarnings = [...warnings, ...inactiveHooksWarning(job, failure !== null || answer === null)];
  journal.record({ exitCode, sessionId, usage, workerFailure: failure, answer, writtenFiles, warnings: allWarnings });
  if (exitCode !== null) launcher.announce(`The worker exited with ${exitCode}`);
}

export function assignmentFor(execution: JobInCheckout, prompt: string, snapshots: Snapshot[] = []): Assignment {
  const { job, checkout } = execution;
  const { worker, contract, config, timeoutSeconds, sessionId } = job.plan;
  const { access } = TASK_TYPE_RULES[contract.taskType];
  const { mayChange } = pathRules(job, snapshots);
  const hookHome = hookHomeOf(job);
  // To put an earlier violation back, the worker has to write the file.
  const toPutBack = pathsOf(snapshots.reduce(stillOpen, job.earlierWork.violations));

  return {
    worker,
    taskType: contract.taskType,
    access,
    prompt,
    cwd: checkout.root,
    // Hooks that the project has registered find the run by this.
    env: { ...environmentFor(execution), ...(hookHome !== null && { AGENTCTL_HOME: hookHome }) },
    timeoutSeconds,
    ...pick(config, 'graceSeconds', 'idleSeconds'),
    resume: sessionId === null ? null : { sessionId, usageSoFar: job.sessionUsage },
    mayWrite: (file) => access === 'write' && (mayChange(file) || toPutBack.includes(file)),
    scratchFolder: scratchFolderOf(job),
    hooks: job.hooks ?? undefined,
    isSandboxed: job.plan.sandbox !== undefined,
  };
}

/** An agent can skip hooks without saying so. What counts is whether one was called. */
function inactiveHooksWarning(job: Job, hasFailed: boolean): Warning[] {
  const { config, worker } = job.plan;
  if (!config.guards.worker || fs.existsSync(hookFile(hooksRunFolderOf(job), 'activated'))) return [];

  const cause =
    job.hooks !== null
      ? !hasFailed && `${worker.name} never called agentctl's hooks: its settings or its version may rule them out`
      : `agentctl cannot activate its hooks in ${worker.name}, only in codex, and in claude without --bare or --settings`;
  return warningsFrom({ HOOKS_INACTIVE: cause && `${cause}. The snapshot and the checks judged the run as always.` });
}
