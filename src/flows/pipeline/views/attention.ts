import type { OutsideChanges } from '../../../ledger/pipeline/conflicts.ts';
import { allPlans, branchesOf, getBranch, getPlan, type Plan, plansOf } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { getPlanTask, type PlanTask, type Status, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import type { CommandFolders } from '../../../system/any-folder.ts';
import { shellWord } from '../../../system/text.ts';
import { allowedActions, isBlockedOnPerson, type PlanTaskAction } from '../actions/rules.ts';
import { heldChangesOf } from '../conflicts/held.ts';
import { type DRAFT_NEEDS, draftNeedOf, sessionOf } from '../ideation/draft-state.ts';
import { landingRecordOf } from '../landing/options.ts';
import { labelOf } from '../names.ts';
import { isPresent } from '../projects.ts';
import { hasFailedAtRevisionLimit, MOST_RETRIES } from '../states.ts';
import { worktreeOf } from '../worktree/folder.ts';
import { type IdleState, whyIdle } from './plan-waiting.ts';
import { type PlanTaskSummary, refreshPlans, strandedTasks, summarizeTask } from './status.ts';

export type AttentionKind = TaskAttentionKind | 'stranded' | 'draft' | 'landing' | 'pull-request' | IdleState;
type TaskAttentionKind = 'approval' | 'escalation' | 'conflict' | 'qa' | 'question' | 'obstacle' | 'paused' | 'failed';

export type PlanWaitState =
  | `draft-${(typeof DRAFT_NEEDS)[number]}`
  | IdleState
  | 'landing-refused'
  | 'landing-failed'
  | 'branch-ready'
  | 'pull-request';
export type TaskWaitState =
  Status | 'stranded' | 'merge-held' | 'blocked-question' | 'blocked-fulfilled' | 'blocked-obstacle';

export interface AttentionItem {
  kind: AttentionKind;
  /** Finer than `kind`: what can be done next follows from it. */
  state: PlanWaitState | TaskWaitState;
  project: { id: string; name: string };
  plan: { id: string; title: string };
  /** Null for an item about the whole plan. */
  task: PlanTaskSummary | null;
  reason: string;
  conflictFiles: string[];
  changedOutsideConflict?: OutsideChanges | null;
  actions: PlanTaskAction[];
  /** The command that most often comes next. */
  next: string;
}

const KINDS: Partial<Record<Status, TaskAttentionKind>> = {
  review_passed: 'approval',
  escalated: 'escalation',
  merge_conflict: 'conflict',
  merge_incomplete: 'conflict',
  qa_failed: 'qa',
  paused: 'paused',
  failed: 'failed',
  stopped: 'failed',
};

/** What waits for a decision in one project's plans, or in every project's. */
export async function listAttentionItems(projectId?: string): Promise<AttentionItem[]> {
  const all = projectId === undefined ? allPlans() : plansOf(projectId);
  const plans = all.filter((plan) => isPresent(getProject(plan.projectId)));
  await refreshPlans(plans);

  const drafts = draftAttentionItems(projectId).filter(({ plan }) => plans.some(({ id }) => id === plan.id));
  const current = plans.map(({ id }) => getPlan(id));
  return [...attentionItemsOf(current), ...current.flatMap(idleItems), ...drafts];
}

/** Where the commands of an item are meant to be typed. */
export function foldersOf({ project, task }: Pick<AttentionItem, 'project' | 'task'>): CommandFolders {
  return { root: getProject(project.id).root, workTree: task && worktreeOf(getPlanTask(task.id)) };
}

/** Those that are about the whole of a scheduled plan. */
export function planAttentionItems(plan: Plan): AttentionItem[] {
  return [...(plan.state === 'open' ? landingItems(plan) : []), ...idleItems(plan)];
}

function idleItems(plan: Plan): AttentionItem[] {
  const idle = whyIdle(plan);
  if (idle === null) return [];

  const { state, projectId, reason, next } = idle;
  return [{ ...aboutPlan(plan, projectId), kind: state, state, reason, next }];
}

export function draftAttentionItems(projectId?: string): AttentionItem[] {
  return allPlans()
    .filter(({ origin, state }) => origin === 'idea' && state === 'draft')
    .filter((plan) => projectId === undefined || plan.projectId === projectId)
    .flatMap((plan) => {
      const need = draftNeedOf(sessionOf(plan.id));
      if (need === null) return [];

      const { why, detail: reason, next } = need;
      return { ...aboutPlan(plan, plan.projectId), kind: 'draft', state: `draft-${why}` as const, reason, next };
    });
}

export function attentionItemsOf(plans: Plan[]): AttentionItem[] {
  return plans.filter(({ state }) => state === 'open').flatMap((plan) => [...taskItems(plan), ...landingItems(plan)]);
}

function taskItems(plan: Plan): AttentionItem[] {
  const tasks = tasksOfPlan(plan.id);
  const stranded = strandedTasks(tasks);

  return tasks.flatMap((task) => {
    const cause = stranded.get(task.id);
    const kind = cause ? 'stranded' : attentionKindOf(task);
    if (kind === undefined || task.progress.isLeftOut) return [];

    const usual = kind === 'approval' ? 'It has passed its checks and its review.' : `It is ${task.status}.`;
    const why = cause ? `It waits for ${labelOf(cause)}, which is ${cause.status}.` : (task.progress.reason ?? usual);
    return {
      ...aboutPlan(plan, task.projectId),
      kind,
      state: cause ? 'stranded' : waitStateOf(task),
      task: summarizeTask(task),
      reason: [why, ...task.progress.warnings.map(({ message }) => message)].join(' '),
      conflictFiles: task.status === 'merge_conflict' ? (task.progress.conflict?.files ?? []) : [],
      changedOutsideConflict: heldChangesOf(task),
      actions: allowedActions(task),
      next: cause ? retryCommand(cause) : nextFor(task),
    };
  });
}

function waitStateOf(task: PlanTask): TaskWaitState {
  const { status, progress } = task;
  if (heldChangesOf(task) !== null) return 'merge-held';
  if (status !== 'blocked') return status;
  if (progress.isFulfilled) return 'blocked-fulfilled';
  return progress.blocker === 'question' ? 'blocked-question' : 'blocked-obstacle';
}

export function attentionKindOf(task: Pick<PlanTask, 'status' | 'progress'>): TaskAttentionKind | undefined {
  if (!isBlockedOnPerson(task)) return KINDS[task.status];
  return task.progress.blocker === 'question' ? 'question' : 'obstacle';
}

function landingItems(plan: Plan): AttentionItem[] {
  return branchesOf(plan.id).flatMap(({ projectId, name, base, problem, pullRequest }): AttentionItem | [] => {
    const common = aboutPlan(plan, projectId);
    if (problem !== null) {
      const hasFailed = problem.startsWith('LANDING_FAILED');
      const append = `agentctl pipeline append "<what to mend>" --plan ${plan.id} && agentctl pipeline run`;
      const next = hasFailed ? append : `agentctl pipeline land ${plan.id}`;
      return {
        ...common,
        kind: 'landing',
        state: hasFailed ? 'landing-failed' : 'landing-refused',
        reason: problem,
        next,
      };
    }
    if (pullRequest === null) return [];

    const { head = name, url } = landingRecordOf({ planId: plan.id, projectId });
    if (url !== undefined) {
      const next = `gh pr view --web ${shellWord(url)}, then git fetch --all`;
      return {
        ...common,
        kind: 'pull-request',
        state: 'pull-request',
        reason: `${url} waits to be merged into ${base}.`,
        next,
      };
    }
    const reason = `${head} is ready for a pull request into ${base}. Its description is ${pullRequest}.`;
    return {
      ...common,
      kind: 'pull-request',
      state: 'branch-ready',
      reason,
      next: `git push origin ${shellWord(head)}, or agentctl pipeline land ${plan.id} --pr`,
    };
  });
}

function aboutPlan({ id, title }: Plan, projectId: string): Omit<AttentionItem, 'kind' | 'state' | 'reason' | 'next'> {
  const project = { id: projectId, name: getProject(projectId).name };
  return { plan: { id, title }, project, task: null, conflictFiles: [], actions: [] };
}

/** The worktree's own copy of the plan's branch stays behind while the task waits, so this merges the user's. */
export function mergeCommand(task: PlanTask): string {
  const source = [getProject(task.projectId).root, getBranch(task).name].map(shellWord).join(' ');
  return `git -C ${shellWord(worktreeOf(task))} pull --no-rebase --ff ${source}`;
}

function retryCommand({ taskId, progress }: PlanTask): string {
  return `agentctl pipeline retry ${shellWord(taskId)}${progress.retries >= MOST_RETRIES ? ' --force' : ''}`;
}

function nextFor(task: PlanTask): string {
  const command = (action: string, rest = '') => `agentctl pipeline ${action} ${shellWord(task.taskId)}${rest}`;
  const requestChanges = command('request-changes', ' "<what to mend>"');
  const answer = command('answer', ' "<your answer>"');
  const byHand = () => `${mergeCommand(task)}, commit, then ${command('resolve')}`;
  if (heldChangesOf(task) !== null)
    return [
      `Read it: ${command('diff')}`,
      `Keep it: ${command('approve', ' --reason "<why>"')}`,
      `Have the merger try again: ${command('resolve', ' "<what to do>"')}`,
      `Resolve it yourself: ${byHand()}`,
    ].join('\n');
  if (task.status === 'merge_conflict') return byHand();

  if (hasFailedAtRevisionLimit(task))
    return `${requestChanges} to go on from its work, or ${retryCommand(task)} to start afresh`;
  if (task.progress.isFulfilled)
    return `${command('approve')} to count it as done, or ${command('answer', ' "<what is missing>"')}`;

  const byStatus: Partial<Record<Status, string>> = {
    review_passed: `${command('diff')}, then ${command('approve')}`,
    escalated: command('resolve', ' <approve|request_changes|review|cancel> --reason "<why>"'),
    merge_incomplete: `${requestChanges}, or ${command('resolve')} to try again`,
    qa_failed: `${requestChanges}, or ${command('skip-qa')}`,
    blocked: task.progress.blocker === 'question' ? answer : 'Mend that, then: agentctl pipeline run',
    paused: command('resume'),
  };
  const source = task.spec.taskList ? 'its contract, or its words in the list,' : 'its contract';
  return byStatus[task.status] ?? `${retryCommand(task)}, or correct ${source} and add that again`;
}
