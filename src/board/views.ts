import { loadHistory } from '../attempts/history.ts';
import type { Result } from '../evidence/result.ts';
import { explainLineEndings } from '../evidence/verification.ts';
import { actionsOnPlanTask, actionsOnTask } from '../flows/overview/actions.ts';
import { planTaskOf } from '../flows/overview/plans.ts';
import { withAlteredFlag, withEveryFileChecked } from '../flows/overview/seals.ts';
import { namedProjects, projectNameOf, withCommandsOf } from '../flows/overview/sources.ts';
import { configOf } from '../flows/pipeline/projects.ts';
import { provedRunOf } from '../flows/pipeline/proof.ts';
import { runsFor } from '../flows/pipeline/stage-work.ts';
import { mergeCommand } from '../flows/pipeline/views/attention.ts';
import { describePlanTask, diffOfPlanTask } from '../flows/pipeline/views/task.ts';
import { getProject } from '../ledger/pipeline/projects.ts';
import { getPlanTask, type PlanTask } from '../ledger/pipeline/tasks.ts';
import type { RunFilter } from '../ledger/run-search.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import { recoverAbandonedRuns, recoverIfAbandoned } from '../runs/abandoned.ts';
import { readDiff } from '../runs/log-and-diff.ts';
import { readSealedResult, type SealedResult } from '../runs/sealed.ts';
import { listRun, pageOfRuns } from '../runs/status.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { escapePatch, LARGEST_SHOWN_PATCH_BYTES, readablePatchFile } from '../snapshot/patch-text.ts';
import { forAnyFolder } from '../system/any-folder.ts';
import { pick } from '../system/collections.ts';
import { type AgentctlError, toAgentctlError } from '../system/errors.ts';
import { readTaskDiff } from '../tasks/current-work.ts';
import { describeAttempt } from '../tasks/describe.ts';
import { obstacleOf } from '../tasks/obstacles.ts';
import { questionOf } from '../tasks/question.ts';
import { readTestEdits } from '../tasks/test-edits.ts';
import { type Verification, verifyHash } from '../tasks/verify-hashes.ts';
import { testFileMatcher } from '../verdict/path-rules.ts';
import { type Diff, layOutDiff } from './diff-layout.ts';

/* The JSON that each view of the page is sent. Each combines the results of several operations. */

export type ErrorJson = ReturnType<AgentctlError['toJSON']>;
export type RunsView = Awaited<ReturnType<typeof runsView>>;
export type RunView = Awaited<ReturnType<typeof runView>>;
export type PlanTaskView = Awaited<ReturnType<typeof planTaskView>>;
export type JudgedRun = ReturnType<typeof judgementIn>;

export async function runsView({ page, ...filter }: RunFilter & { page: number }) {
  const found = await pageOfRuns(filter, page);
  return { ...found, runs: found.runs.map(withAlteredFlag), projects: namedProjects() };
}

function withLineEndingsNote(verification: Verification): Verification {
  const note = explainLineEndings(verification.files).trim();
  return note === '' ? verification : { ...verification, notes: [...verification.notes, note] };
}

export async function runView(found: RunRecord) {
  const run = await recoverIfAbandoned(found);
  const verification = isLive(run) ? null : withLineEndingsNote(await verifyHash(run.id));
  const history = loadHistory(run.taskRef);
  const obstacle = await obstacleOf(history);
  const offers = actionsOnTask(history, obstacle).filter((offer) =>
    offer.on === 'goal' ? offer.version === run.id : offer.on === 'run' && offer.runId === run.id,
  );
  const shown = offers.filter(({ action }) => action !== 'accept' || history.runs.length === 1);

  const view = {
    run: withEveryFileChecked(listRun(run)),
    project: projectNameOf(run.projectKey),
    planTaskId: planTaskOf(run)?.id ?? null,
    ...resultOf(run),
    verification,
    obstacle: obstacle?.runId === run.id ? obstacle : null,
    /** Accepting this run would also accept the work of other runs, so the button is on the task's page, which shows it all. */
    isAcceptedOnTask: shown.length < offers.length,
    offers: shown,
  };
  return withCommandsOf(run.projectKey, view, run.workspace);
}

export function judgementIn(result: Result) {
  return pick(result, 'runId', 'taskType', 'deliverable', 'warnings', 'proof', 'omitted');
}

export async function planTaskView({ id }: PlanTask) {
  await recoverAbandonedRuns();
  const task = getPlanTask(id);
  const detail = describePlanTask(task);
  const runs = runsFor(task);
  const proved = provedRunOf(task);

  return {
    ...forAnyFolder(detail, { root: getProject(task.projectId).root, workTree: detail.worktree }),
    projectName: projectNameOf(getProject(task.projectId).key),
    history: runs.map(describeAttempt).map(withEveryFileChecked),
    judged: proved ? judgementIn(proved.result) : null,
    question: detail.actions.includes('answer') ? questionOf(runs.at(-1)) : null,
    mergeCommand: task.status === 'merge_conflict' ? mergeCommand(task) : null,
    offers: actionsOnPlanTask(task, detail.actions),
  };
}

/** The result is null while the run goes on, and when the sealed files do not verify: `problem` then says why. */
export function resultOf(run: RunRecord): { result: SealedResult | null; problem: ErrorJson | null } {
  try {
    return { result: isLive(run) ? null : readSealedResult(run), problem: null };
  } catch (error) {
    return { result: null, problem: toAgentctlError(error).toJSON() };
  }
}

/** The sealed patch, verified. */
export async function runDiff({ id }: RunRecord): Promise<Diff> {
  const { modifiedFiles, patchArtifact } = await readDiff(id);
  const patch = patchArtifact === null ? '' : readablePatchFile(patchArtifact, LARGEST_SHOWN_PATCH_BYTES);
  return layOutDiff(escapePatch(patch), modifiedFiles, testFileMatcher(loadPlan(id)));
}

export async function taskDiff({ id }: RunRecord): Promise<Diff> {
  const { modifiedFiles, patch } = await readTaskDiff(id, LARGEST_SHOWN_PATCH_BYTES);
  return layOutDiff(patch, modifiedFiles, testFileMatcher(loadPlan(id)));
}

/** The edits to tests for which a run's work is held. */
export async function testDiff(run: RunRecord): Promise<Diff> {
  const result = readSealedResult(run);
  const patch = await readTestEdits(result, LARGEST_SHOWN_PATCH_BYTES);
  return layOutDiff(patch, result.proof?.testFiles ?? [], () => true);
}

export async function planTaskDiff(task: PlanTask): Promise<Diff> {
  const { modifiedFiles, patch } = await diffOfPlanTask(task);
  const config = configOf(getProject(task.projectId));
  return layOutDiff(escapePatch(patch), modifiedFiles, testFileMatcher({ config }));
}
