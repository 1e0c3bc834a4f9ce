import path from 'node:path';
import { checkAtRoot } from '../../checks/discover.ts';
import type { Config } from '../../config/config.ts';
import { type Check, type Contract, type ProofKeys, proofKeysOf } from '../../contract/contract.ts';
import { canWritePath } from '../../contract/draft.ts';
import { END_OF_GOAL, goalOf } from '../../contract/goal.ts';
import { type Conflict, type PlanTask, tasksOfPlan } from '../../ledger/pipeline/tasks.ts';
import type { TaskName } from '../../ledger/tasks.ts';
import { combinedSetting } from '../../sandbox/settings.ts';
import { pick, unique } from '../../system/collections.ts';
import { foldersAbove } from '../../system/file-names.ts';
import { renderTemplate } from '../../system/package.ts';
import { displayName, fenced, printable } from '../../system/text.ts';
import { NO_WORKER } from '../../workers/worker.ts';
import { type FlowContractFields, reviewBody, writeFlowContract } from '../runtime/contracts.ts';
import { agentNamed } from '../runtime/workers.ts';
import { runTaskOf, type SideTask } from './names.ts';
import { withoutOnceChecks } from './proof.ts';
import { rootedChecks, rootedProofKeys } from './rooted.ts';
import type { StageWork } from './stage-work.ts';

/* The contracts that the pipeline writes. Only the first attempt at each is here: `draftRetry` writes the rest. */

const MOST_NAMED_FILES = 200;

export function writeExecution(job: StageWork): Contract {
  const { taskType, worker, model, role, scope, outOfScope, checks, timeoutSeconds, expectRed } = job.task.spec;
  const { findings = null } = job.progress.feedback ?? {};

  const revision = renderTemplate('pipeline/revision.md', {
    findings: findings === null ? '' : `What was found, quoted as data:\n\n${fenced(printable(findings))}`,
  });
  const body = job.progress.feedback === null ? goalIn(job) : `${goalIn(job)}\n\n${revision}`;
  return write(job, { taskType, worker, model, role, scope, outOfScope, checks, timeoutSeconds, expectRed }, body);
}

export function writeTesting(job: StageWork): Contract {
  const { outOfScope, checks } = job.task.spec;
  const body = renderTemplate('follow-ups/testing.md', { goal: goalIn(job), endOfGoal: END_OF_GOAL });
  return write(job, { taskType: 'testing', ...workerFor(job, 'qa'), outOfScope, checks }, body);
}

/** It leaves out the goal, because a validator who is told what to expect tends to report just that. */
export function writeQaValidation(job: StageWork, files: string[]): Contract {
  const body = renderTemplate('follow-ups/validation.md', { files: fileList(files), note: '' });
  return write(job, { taskType: 'validation', ...workerFor(job, 'qa'), checks: job.task.spec.checks }, body);
}

export function writeRecheck(job: StageWork, checks: Check[]): Contract {
  return write(job, checksAlone(checks), 'Run the checks on what is committed.');
}

/** `files` are from the root of the worktree, where a reviewer looks from. */
export function writeReview(job: StageWork, diffBase: string, files: string[]): Contract {
  return write(job, reviewOf(job, diffBase, files), reviewBody(job.task.title, goalIn(job)));
}

export function writeSetup(job: StageWork, commands: Check[]): Contract {
  return writeSideTask(job, 'setup', 'Set up', checksAlone(commands), 'Prepare the worktree.');
}

export function writeCombinedCheck(job: StageWork, checks: Check[], keys: ProofKeys): Contract {
  const fields = { ...checksAlone(checks), ...keys };
  return writeSideTask(job, 'merge', 'Check the merge', fields, 'Run the checks on the combined tree.');
}

export function writeResolutionCheck(job: StageWork): Contract {
  return writeCombinedCheck(job, withoutOnceChecks(rootedChecks(job.task)), rootedProofKeys(job.task));
}

export function writeMerger(job: StageWork, { files }: Conflict): Contract {
  const body = conflictBody('pipeline/merger.md', job, files);
  const fields = { ...workerFor(job, 'merger'), scope: scopeAround(files), checks: rootedChecks(job.task) };
  return writeSideTask(
    job,
    'merge',
    'Resolve the conflict',
    { taskType: 'implementation', ...fields, ...rootedProofKeys(job.task) },
    body,
  );
}

export function writeResolutionReview(job: StageWork, { marked, files }: Conflict): Contract {
  const body = conflictBody('pipeline/resolution-review.md', job, files);
  return writeSideTask(job, 'merge', 'Review the resolution', reviewOf(job, marked, files), body);
}

/** What a tree that holds these tasks must pass. `pipeline.verify` replaces the checks of those already merged. */
export function combinedChecks(merged: PlanTask[], incoming: PlanTask[], { pipeline: { verify } }: Config): Check[] {
  const ofMerged = verify.length > 0 ? verify.map(checkAtRoot) : merged.flatMap(rootedChecks);
  const all = [...incoming.flatMap(rootedChecks), ...ofMerged];
  return [...new Map(all.map((check) => [keyOfCheck(check), check])).values()];
}

export function keyOfCheck({ command, cwd, junit, holdout }: Check): string {
  return JSON.stringify([command.trim(), cwd, junit, holdout]);
}

/** For a run on several tasks' work together. */
export const sandboxOfPlan = (planId: string) => combinedSetting(tasksOfPlan(planId).map(({ spec }) => spec.sandbox));

export function checksAlone(checks: Check[]) {
  return { taskType: 'validation', worker: NO_WORKER, checks } as const;
}

export function writeContract(name: TaskName, fields: FlowContractFields, body: string): Contract {
  // The lists are stated, so that no heading in the body is read as one.
  const lists = { scope: ['**'], outOfScope: [], checks: [] };
  return writeFlowContract(name, { ...lists, ...fields }, `${body.trim()}\n`);
}

function write({ task, worktree }: StageWork, fields: FlowContractFields, body: string): Contract {
  const workspace = path.resolve(worktree, task.spec.folder);
  return writeContract(
    runTaskOf(task),
    { title: task.title, workspace, ...pick(task.spec, 'sandbox', 'taskList'), ...proofKeysOf(task.spec), ...fields },
    body,
  );
}

/** A side task works from the root of the worktree. */
function writeSideTask(job: StageWork, sideTask: SideTask, action: string, fields: FlowContractFields, body: string) {
  const title = `${action}: ${job.task.title}`;
  return writeContract(
    runTaskOf(job.task, sideTask),
    { ...fields, title, workspace: job.worktree, sandbox: sandboxOfPlan(job.task.planId) },
    body,
  );
}

function conflictBody(template: string, job: StageWork, files: string[]): string {
  return renderTemplate(template, { goal: fenced(goalIn(job), 'markdown'), files: fileList(files) });
}

function reviewOf(job: StageWork, diffBase: string, files: string[]): FlowContractFields {
  const scope = files.length <= MOST_NAMED_FILES ? scopeAround(files) : ['**'];
  return { taskType: 'review', ...workerFor(job, 'reviewer'), workspace: job.worktree, diffBase, scope };
}

function workerFor({ task, config }: StageWork, role: 'qa' | 'reviewer' | 'merger') {
  const worker = config.pipeline[role];
  return typeof worker === 'string' ? { worker } : pick(task.spec, 'worker', 'model');
}

/** Every worker that these tasks would need. Null is the default worker. */
export function workerNamesFor(tasks: Pick<PlanTask, 'spec'>[], { pipeline }: Config): (string | null)[] {
  const others = [pipeline.reviewer, pipeline.merger, pipeline.qa].filter((name) => typeof name === 'string');
  return unique([...tasks.map(({ spec }) => spec.worker), ...others]);
}

function goalIn({ task, progress }: StageWork): string {
  return [goalOf(task.spec), ...progress.answers].join('\n\n');
}

function fileList(files: string[]): string {
  const names = files.slice(0, MOST_NAMED_FILES).map((file) => displayName(file, 500));
  return fenced(names.join('\n'));
}

/* The pipeline's contracts name real files and folders, whose names need not keep to a contract's syntax or limits. */

/** Well within a contract's limits on bytes and on lines of frontmatter. */
const MOST_SCOPE_BYTES = 150_000;
const MOST_SCOPE_ENTRIES = 10_000;

/** A scope that holds these files, and as little else as a contract can say. */
function scopeAround(files: string[]): string[] {
  const entries = unique(files.map(asScopeEntry));
  const fits = entries.length <= MOST_SCOPE_ENTRIES && Buffer.byteLength(entries.join('')) <= MOST_SCOPE_BYTES;
  return entries.length > 0 && fits ? entries : ['**'];
}

/** An unusual character is matched by `?`, and a path that is too long by the nearest folder that is not. */
function asScopeEntry(file: string): string {
  if (/^[\p{L}\p{M}\p{N} -~]+$/u.test(file) && canWritePath(file)) return file;

  const glob = file.normalize('NFC').replace(/[^\p{L}\p{N}/._-]/gu, '?');
  return [glob, ...[...foldersAbove(glob)].map((folder) => `${folder}/**`)].find(canWritePath) ?? '**';
}

export function requireAgent(config: Config, worker: string | null): void {
  const message = 'The worker "none" starts no agent, so it can neither work on a task nor review one.';
  agentNamed(config, worker, message, 'Name an agent in the contract, or in `defaultWorker`.');
}
