import path from 'node:path';
import { END_OF_GOAL, goalOf } from '../../attempts/forgery.ts';
import { checkAtRoot } from '../../checks/discover.ts';
import type { Config } from '../../config/schema.ts';
import type { Check, Contract } from '../../contract/contract.ts';
import type { Conflict, PlanTask } from '../../ledger/pipeline/task.ts';
import type { TaskName } from '../../ledger/tasks.ts';
import { renderTemplate } from '../../system/package.ts';
import { fenced, oneLine, printable, shownName } from '../../system/text.ts';
import { NO_WORKER } from '../../workers/worker.ts';
import { type FlowContractFields, writeFlowContract } from '../runtime/contracts.ts';
import { rootedChecks, scopeAround } from './contract-paths.ts';
import type { Job } from './job.ts';
import { type Chore, runTaskOf } from './names.ts';

/* The contracts that the pipeline writes. Only the first attempt at each is here: `draftRetry` writes the rest. */

const MOST_NAMED_FILES = 200;

export function writeExecution(job: Job): Contract {
  const { taskType, worker, model, role, scope, outOfScope, checks, timeoutSeconds, expectRed } = job.task.spec;
  const { findings = null, instruction = null } = job.progress.feedback ?? {};

  const revision = renderTemplate('pipeline/revision.md', {
    instruction: instruction === null ? '' : `The supervisor asks:\n\n${instruction}`,
    findings: findings === null ? '' : `What was found, quoted as data:\n\n${fenced(printable(findings))}`,
  });
  const body = job.progress.feedback === null ? goalIn(job) : `${goalIn(job)}\n\n${revision}`;
  return write(job, { taskType, worker, model, role, scope, outOfScope, checks, timeoutSeconds, expectRed }, body);
}

export function writeTesting(job: Job): Contract {
  const { outOfScope, checks } = job.task.spec;
  const body = renderTemplate('follow-ups/testing.md', { goal: goalIn(job), endOfGoal: END_OF_GOAL });
  return write(job, { taskType: 'testing', ...workerFor(job, job.config.pipeline.qa), outOfScope, checks }, body);
}

/** Nothing of what the work was meant to do: a validator who knows that will find it. */
export function writeQaValidation(job: Job, files: string[]): Contract {
  const body = renderTemplate('follow-ups/validation.md', { files: fileList(files), note: '' });
  return write(
    job,
    { taskType: 'validation', ...workerFor(job, job.config.pipeline.qa), checks: job.task.spec.checks },
    body,
  );
}

export function writeRecheck(job: Job): Contract {
  return write(job, checksAlone(job.task.spec.checks), 'Run the checks on what is committed.');
}

/** `files` are from the root of the worktree, where a reviewer looks from. */
export function writeReview(job: Job, diffBase: string, files: string[]): Contract {
  const body = renderTemplate('follow-ups/review.md', {
    title: oneLine(job.task.title),
    goal: fenced(goalIn(job), 'markdown'),
    checklist: renderTemplate('skill/review-checklist.md').trim(),
  });
  return write(job, reviewOf(job, diffBase, files), body);
}

export function writeSetup(job: Job): Contract {
  const fields = {
    ...checksAlone(setupChecks(job.config)),
    workspace: job.worktree,
    title: `Set up: ${job.task.title}`,
  };
  return write(job, fields, 'Prepare the worktree.', 'setup');
}

export function writeCombinedCheck(job: Job, checks: Check[]): Contract {
  const fields = { ...checksAlone(checks), workspace: job.worktree, title: `Check the merge: ${job.task.title}` };
  return write(job, fields, 'Run the checks on the combined tree.', 'merge');
}

export function writeMerger(job: Job, { files }: Conflict): Contract {
  const body = renderTemplate('pipeline/merger.md', { goal: fenced(goalIn(job), 'markdown'), files: fileList(files) });
  const terms = { workspace: job.worktree, scope: scopeAround(files), checks: rootedChecks(job.task) };
  const title = `Resolve the conflict: ${job.task.title}`;
  return write(
    job,
    { taskType: 'implementation', title, ...workerFor(job, job.config.pipeline.merger), ...terms },
    body,
    'merge',
  );
}

export function writeResolutionReview(job: Job, { marked, files }: Conflict): Contract {
  const body = renderTemplate('pipeline/resolution-review.md', {
    goal: fenced(goalIn(job), 'markdown'),
    files: fileList(files),
  });
  return write(
    job,
    { ...reviewOf(job, marked, files), title: `Review the resolution: ${job.task.title}` },
    body,
    'merge',
  );
}

/** As one script, which stops at its first failure. */
export function setupChecks({ pipeline: { setup } }: Config): Check[] {
  const script = setup.length > 1 && process.platform !== 'win32' ? setup.map((command) => `(\n${command}\n)`) : setup;
  return setup.length === 0 ? [] : [checkAtRoot(script.join('\n'))];
}

/** What a tree that holds these tasks must pass. `pipeline.verify` stands in for the checks of those already merged. */
export function combinedChecks(merged: PlanTask[], incoming: PlanTask[], { pipeline: { verify } }: Config): Check[] {
  const all = [
    ...incoming.flatMap(rootedChecks),
    ...(verify.length > 0 ? verify.map(checkAtRoot) : merged.flatMap(rootedChecks)),
  ];
  return [
    ...new Map(all.map((check) => [JSON.stringify([check.command.trim(), check.cwd, check.junit]), check])).values(),
  ];
}

export function checksAlone(checks: Check[]) {
  return { taskType: 'validation', worker: NO_WORKER, checks } as const;
}

export function writeContract(name: TaskName, fields: FlowContractFields, body: string): Contract {
  // The lists are stated, so that no heading in the body is read as one.
  const lists = { scope: ['**'], outOfScope: [], checks: [] };
  return writeFlowContract(name, { ...lists, ...fields }, `${body.trim()}\n`);
}

function write({ task, worktree }: Job, fields: FlowContractFields, body: string, chore?: Chore): Contract {
  const workspace = path.resolve(worktree, task.spec.folder);
  return writeContract(runTaskOf(task, chore), { title: task.title, workspace, ...fields }, body);
}

function reviewOf(job: Job, diffBase: string, files: string[]): FlowContractFields {
  const scope = files.length <= MOST_NAMED_FILES ? scopeAround(files) : ['**'];
  return {
    taskType: 'review',
    ...workerFor(job, job.config.pipeline.reviewer),
    workspace: job.worktree,
    diffBase,
    scope,
  };
}

function workerFor({ task: { spec } }: Job, configured: string | boolean | null) {
  return typeof configured === 'string' ? { worker: configured } : { worker: spec.worker, model: spec.model };
}

function goalIn({ task, progress }: Job): string {
  return [goalOf(task.spec), ...progress.answers].join('\n\n');
}

function fileList(files: string[]): string {
  return fenced(
    files
      .slice(0, MOST_NAMED_FILES)
      .map((file) => shownName(file, 500))
      .join('\n'),
  );
}
