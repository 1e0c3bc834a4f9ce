import type { Config } from '../../config/config.ts';
import type { Check, Contract } from '../../contract/contract.ts';
import { END_OF_GOAL } from '../../contract/goal.ts';
import type { Result } from '../../evidence/result.ts';
import { findRunById, getRun } from '../../ledger/runs.ts';
import { NOTEBOOK } from '../../notebook/format.ts';
import { filesOfNotebook } from '../../notebook/notebook.ts';
import { FLOW_NAMES, hasHeard, notesOf } from '../../runs/notes/notes.ts';
import { renderTemplate } from '../../system/package.ts';
import { fenced, oneLine, printable } from '../../system/text.ts';
import { argsForSandbox } from '../../workers/command-line.ts';
import { NO_WORKER } from '../../workers/worker.ts';
import { type FlowContractFields, writeFlowContract } from '../runtime/contracts.ts';
import type { FlowRunOptions } from '../runtime/driver.ts';
import { workerNamed } from '../runtime/workers.ts';
import { notebookRootOf } from './folders.ts';
import type { LongrunRecord } from './record.ts';

export const WORKER_VARIABLE = 'LONGRUN_SUPERVISOR_WORKER';
export const SUPERVISOR = FLOW_NAMES.longrun;

/** The checks that count. A check is excused only if it was failing before any worker had started. */
export function checksOf({ checks, excused, failingAtStart }: LongrunRecord): Check[] {
  return checks.filter(({ command }) => !(excused.includes(command) && failingAtStart?.includes(command)));
}

/** Whether the next run is the checks alone: to learn how they stand at the start, or to judge a pending claim. */
export function needsValidation(session: LongrunRecord): boolean {
  return (session.failingAtStart === null || session.hasPendingClaim) && checksOf(session).length > 0;
}

export function iterationCount({ iterations }: LongrunRecord): number {
  return iterations.filter(({ counts }) => counts).length;
}

export function writeIteration(session: LongrunRecord): Contract {
  const { objective, feedback, crew } = session;
  const quoted = fenced(printable(feedback.join('\n\n')));
  const body = renderTemplate('longrun/iteration.md', {
    title: titleOf(session),
    objective,
    endOfGoal: END_OF_GOAL,
    number: String(iterationCount(session) + 1),
    feedback: feedback.length === 0 ? '' : renderTemplate('longrun/feedback.md', { failure: quoted }).trim(),
  });

  const last = findRunById(session.iterations.findLast(({ counts }) => counts)?.runId ?? '');
  const sessionId = last?.status === 'TIMEOUT' && last.worker === crew.worker ? last.sessionId : null;
  const resuming = { sessionId, sessionReason: sessionId && 'The last iteration ran out of time.' };

  const fields = { worker: crew.worker, model: crew.model, checks: checksOf(session), ...resuming };
  return write(session, { taskType: 'implementation', ...fields }, body);
}

/** Whether the user's note came too late for this run. */
export function hasMissedNote({ runId, taskType }: Result, { note, task }: LongrunRecord): boolean {
  if (note === null || taskType !== 'implementation') return false;
  return notesOf(task).some((one) => !hasHeard(getRun(runId), one));
}

export function writeValidation(session: LongrunRecord): Contract {
  const fields = { worker: NO_WORKER, checks: checksOf(session) };
  return write(session, { taskType: 'validation', ...fields }, 'Run the checks on the project as it is.\n');
}

export function writeReview(session: LongrunRecord, criteria: string[]): Contract {
  const body = renderTemplate('longrun/review.md', {
    title: titleOf(session),
    objective: fenced(session.objective),
    criteria: fenced(criteria.map((text, index) => `Criterion ${index + 1}: ${oneLine(text, text.length)}`).join('\n')),
  });
  return write(session, { taskType: 'review', worker: session.crew.reviewer, checks: [] }, body);
}

export function runOptionsOf(session: LongrunRecord, config: Config): FlowRunOptions {
  const { objective } = session;
  return {
    config,
    flow: {
      stateFiles: { patterns: [NOTEBOOK], pinned: filesOfNotebook(notebookRootOf(session)), notebook: { objective } },
      projectChecks: [],
      isBaseline: true,
      guards: config.guards,
      env: { [WORKER_VARIABLE]: '1' },
    },
  };
}

/** For iterations alone: a reviewer stays read-only, even if it is the same agent. */
export function withSandbox(config: Config, { crew: { worker, sandbox } }: LongrunRecord): Config {
  if (sandbox === null) return config;

  const { args } = argsForSandbox(workerNamed(config, worker), sandbox);
  return { ...config, workers: { ...config.workers, [worker]: { ...config.workers[worker], args } } };
}

function titleOf({ objective }: LongrunRecord): string {
  return oneLine(objective, 100);
}

function write(session: LongrunRecord, fields: FlowContractFields, body: string): Contract {
  const { root, task, stretch } = session;
  // The scope is stated, so that no heading in the objective is read as one.
  const common = { title: titleOf(session), workspace: root, scope: ['**'], outOfScope: [] };
  const timeoutSeconds = Math.ceil(stretch.guards.perRunTimeoutSeconds);

  return writeFlowContract(
    task,
    { ...common, timeoutSeconds, ...(session.worktree && { worktree: true }), ...fields },
    body,
  );
}
