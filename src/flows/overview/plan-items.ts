import { getDraft } from '../../ledger/pipeline/ideation.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import { getPlanTask, tasksOfPlan } from '../../ledger/pipeline/tasks.ts';
import { forAnyFolder } from '../../system/any-folder.ts';
import { questionOf } from '../../tasks/question.ts';
import { describeGap } from '../pipeline/ideation/answers.ts';
import { landingRecordOf } from '../pipeline/landing/options.ts';
import { runsFor } from '../pipeline/stage-work.ts';
import { isMerged } from '../pipeline/states.ts';
import { type AttentionItem, foldersOf } from '../pipeline/views/attention.ts';
import { strandedTasks } from '../pipeline/views/status.ts';
import { type AvailableAction, actionsOnPlanTask } from './actions.ts';
import type { InboxItem } from './inbox-item.ts';
import { projectNameOf } from './sources.ts';
import { PLAN_WAYS } from './ways-on.ts';

/** What one of the pipeline's tasks, or a whole plan, needs from a person. */
export function pipelineItem(item: AttentionItem): InboxItem {
  const { kind, state, project, plan, task } = item;
  const { reason, next } = forAnyFolder(item, foldersOf(item));
  const common = { kind, state, project: projectNameOf(getProject(project.id).key), next };

  if (task === null) {
    const { url = null } = state === 'pull-request' ? landingRecordOf({ planId: plan.id, projectId: project.id }) : {};
    const details = kind === 'draft' ? draftDetails(plan.id) : [];
    const about = { key: `${plan.id}:${project.id}:${kind}`, title: plan.title, subject: { kind: 'plan' } } as const;
    return { ...common, ...about, reason, url, details, offers: actionsOnPlan(item) };
  }

  return {
    ...common,
    key: task.id,
    title: task.title,
    reason: (kind === 'question' && questionOf(runsFor(getPlanTask(task.id)).at(-1))) || reason,
    subject: { kind: 'plan-task', id: task.id },
    offers: [...retryOfCause(item), ...actionsOnPlanTask(task, item.actions)],
  };
}

/** None for an item about one task. */
export function actionsOnPlan({ state, kind, plan: { id }, project, task }: AttentionItem): AvailableAction[] {
  const ways = task === null ? (Object.entries(PLAN_WAYS).find(([name]) => name === state)?.[1] ?? []) : [];
  const tasks = tasksOfPlan(id);
  const version = `${state} ${kind === 'draft' ? getDraft(id).version : tasks.filter(isMerged).length}`;

  return ways
    .filter((action) => action !== 'land' || tasks.some(isMerged))
    .map((action) => ({ on: 'plan', action, id, projectId: project.id, version }));
}

/** A stranded task goes on when the one that it waits for does. */
function retryOfCause({ plan, task, kind }: AttentionItem): AvailableAction[] {
  const cause = kind === 'stranded' && task && strandedTasks(tasksOfPlan(plan.id)).get(task.id);
  return cause ? [{ on: 'plan-task', action: 'retry', id: cause.id, version: cause.version, name: cause.taskId }] : [];
}

/** Checks are never shortened: starting the plan runs them. */
function draftDetails(planId: string): NonNullable<InboxItem['details']> {
  const { proposals, verification } = getDraft(planId);
  const gaps = verification.gaps.map(describeGap).join('\n');

  const tasks = proposals.map(({ title, description, scope, dependsOn, steps, criteria, checks }) => {
    const lines = [
      description,
      `Scope: ${scope.join(', ') || 'the whole project'}`,
      ...dependsOn.map((other) => `After: ${other}`),
      ...steps.map((step) => `Step: ${step}`),
      ...criteria.map((criterion) => `Criterion: ${criterion}`),
      ...checks.map((command) => `Check: ${command}`),
    ];
    return { title, text: lines.join('\n').trim() };
  });
  return gaps === '' ? tasks : [{ title: 'What the critic finds', text: gaps }, ...tasks];
}
