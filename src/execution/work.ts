import fs from 'node:fs';
import path from 'node:path';
import { isReadOnly, TASK_TYPE_TRAITS } from '../contract/contract.ts';
import { pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { realPath } from '../system/paths.ts';
import type { Launch } from '../system/processes/launch.ts';
import type { Assignment } from '../workers/assignment.ts';
import { runWorker, type WorkerProgress } from '../workers/run-worker.ts';
import { NO_WORKER } from '../workers/worker.ts';
import type { RunConsole } from './console.ts';
import { environmentFor } from './environment.ts';
import { type Briefing, msSincePulse, whileBriefed } from './hook-files.ts';
import type { Job } from './job.ts';
import type { Journal } from './observations.ts';
import { ruleFinder } from './rules.ts';
import { pathKinds } from './sort-changes.ts';
import { stillStanding } from './violations.ts';
import { hooksFor, inactiveHooksWarning } from './worker-hooks.ts';

/** A worker that reports its usage with every line must not cost a write each time. */
const USAGE_INTERVAL_MS = 1000;

/** Steps 5 and 6. */
export async function work(
  job: Job,
  journal: Journal,
  runConsole: RunConsole,
  root: string,
  prompt: string,
  before: Snapshot,
): Promise<void> {
  const { worker } = job.plan;
  if (worker.kind === NO_WORKER) return runConsole.announce('No worker: only the checks run');

  const assignment = assignmentFor(job, root, prompt, [before]);
  fs.mkdirSync(assignment.scratchFolder, { recursive: true });

  let usageRecordedAt = 0;
  const onProgress = ({ sessionId, usage, activity }: WorkerProgress) => {
    if (activity !== undefined) runConsole.showActivity(activity);
    if (sessionId !== undefined && sessionId !== journal.observations.sessionId) journal.record({ sessionId });
    if (usage !== undefined && Date.now() - usageRecordedAt > USAGE_INTERVAL_MS) {
      journal.record({ usage });
      usageRecordedAt = Date.now();
    }
  };

  runConsole.announce(`Started the worker ${worker.name}`);
  const launch: Launch = (program) => runConsole.launch({ ...program, msSinceBusy: () => msSincePulse(job.folder) });
  const outcome = runConsole.redactor.data(
    await whileBriefed(job.folder, briefingFor(job, journal, root), () => runWorker(assignment, launch, onProgress)),
  );

  const { exitCode, sessionId, usage, failure, answer, writtenFiles } = outcome;
  const warnings = [...outcome.warnings, ...inactiveHooksWarning(job, failure !== null || answer === null)];
  journal.record({ exitCode, sessionId, usage, workerFailure: failure, answer, writtenFiles, warnings });
  if (exitCode !== null) runConsole.announce(`The worker exited with ${exitCode}`);
}

function briefingFor({ plan, background }: Job, journal: Journal, root: string): Briefing {
  return {
    root: realPath(root),
    snapshot: journal.observations.snapshots.before ?? '',
    standingViolations: pathsOf(background.violations),
    deadline: Date.now() + plan.timeoutSeconds * 1000,
  };
}

export function assignmentFor(job: Job, root: string, prompt: string, snapshots: Snapshot[] = []): Assignment {
  const { worker, contract, config, timeoutSeconds, sessionId } = job.plan;
  const ruleBrokenBy = ruleFinder(job.plan, pathKinds(job, snapshots).isProtected);
  const violations = snapshots.reduce(stillStanding, job.background.violations);

  return {
    worker,
    taskType: contract.taskType,
    access: TASK_TYPE_TRAITS[contract.taskType].access,
    prompt,
    cwd: root,
    env: environmentFor(job, root),
    timeoutSeconds,
    graceSeconds: config.graceSeconds,
    idleSeconds: config.idleSeconds,
    resume: sessionId === null ? null : { sessionId, usageSoFar: job.sessionUsage },
    // A file that stands against the task has to be written to be put back.
    mayWrite: (file) =>
      !isReadOnly(contract.taskType) && (ruleBrokenBy(file) === null || violations.some(({ path }) => path === file)),
    scratchFolder: path.join(job.folder, 'scratch'),
    hooks: hooksFor(job.plan),
  };
}
