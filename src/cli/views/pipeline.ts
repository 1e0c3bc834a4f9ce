import { describeFindings, describeUsage } from '../../evidence/describe.ts';
import { labelOf, planLabelOf } from '../../flows/pipeline/names.ts';
import type { PipelineRun } from '../../flows/pipeline/run.ts';
import type { AttentionItem } from '../../flows/pipeline/views/attention.ts';
import type { PipelineStatus, PlanSummary, PlanTaskSummary } from '../../flows/pipeline/views/status.ts';
import type { PlanTaskDetail } from '../../flows/pipeline/views/task.ts';
import { displayName, oneLine, plural, printable } from '../../system/text.ts';
import { describeStatus } from './runs.ts';
import { FAIL, firstFew, labelled, PASS, printableLines, style, table, wrapped } from './style.ts';

export function pipelineView({ plans, tasks, schedulerPid }: PipelineStatus): string {
  if (plans.length === 0)
    return 'Nothing is scheduled. Start with `agentctl pipeline add` or `agentctl pipeline ideate`.';

  const views = plans.map((plan) => planView(plan, tasks));
  if (schedulerPid !== null) views.push(style.dim(`A scheduler is at work (pid ${schedulerPid}).`));
  return views.join('\n\n');
}

function planView(plan: PlanSummary, allTasks: PlanTaskSummary[]): string {
  const tasks = allTasks.filter(({ planId }) => planId === plan.id);
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const rows = tasks.map(({ id, taskId, title, status, reason, dependsOn }) => {
    const unmet = dependsOn.flatMap((other) => byId.get(other) ?? []).filter((other) => other.status !== 'merged');
    const detail = reason ?? (unmet.length > 0 ? `after ${unmet.map((other) => other.taskId).join(', ')}` : '');
    return [oneLine(taskId, 40), oneLine(title, 50), status, id, oneLine(detail, 60)];
  });

  const branches = plan.branches.map(({ project, name, base }) =>
    style.dim(oneLine(`${project}: ${name} → ${base}`, 300)),
  );
  const heading = `${style.bold(planLabelOf(plan))}  ${plan.state === 'closed' ? 'closed' : plan.deliveryStatus}`;
  const taskTable = rows.length > 0 ? [table([['TASK', 'TITLE', 'STATUS', 'ID', ''], ...rows])] : [];
  return [heading, ...branches, ...taskTable].join('\n');
}

export function pipelineRunView(ended: PipelineRun): string {
  const verdicts: Record<number, string> = {
    0: `${PASS} Delivered.`,
    1: `${FAIL} Ended with tasks that are not merged. A plan lands only whole: \`retry\` them, or merge the plan's branch yourself and \`close\` it.`,
    3: `${style.yellow('!')} ${ended.attention.length > 0 ? 'Waiting for a decision.' : 'Nothing may start: see `agentctl pipeline capacity`.'}`,
  };
  if (ended.plans.length === 0) return attentionView(ended.attention) || pipelineView(ended);

  return [pipelineView(ended), attentionView(ended.attention), verdicts[ended.exitCode]].filter(Boolean).join('\n\n');
}

export function attentionView(items: AttentionItem[]): string {
  const views = items.map(({ kind, project, plan, task, reason, next }) => {
    const heading = `${style.bold(kind)}  ${task ? labelOf(task) : planLabelOf(plan)}, in ${oneLine(project.name)}`;
    return `${heading}\n${labelled([
      ['Why', wrapped(reason, 1200)],
      ['Next', printable(next)],
    ])}`;
  });
  return views.join('\n\n');
}

export function planTaskView(task: PlanTaskDetail): string {
  const { review, spending, revisions, retries, runs } = task;
  const notes = task.notes.map(({ action, by, text }) => `${action} by ${by}${text === null ? '' : `: ${text}`}`);
  const rows = labelled([
    ['Why', task.reason && printableLines(task.reason).slice(0, 30)],
    ['Plan', planLabelOf({ id: task.planId, title: task.planTitle })],
    ['Waits for', task.blockedBy.map((other) => `${labelOf(other)}: ${other.status}`)],
    ['Branch', printable(`${task.branch} → ${task.targetBranch}`)],
    ['Worktree', task.worktree && printable(task.worktree)],
    ['Conflicts', firstFew(task.conflictFiles, 20, (file) => displayName(file, 500))],
    ['Merged as', task.mergeCommit],
    ['Scope', wrapped(task.scope.join(', ') || 'the whole workspace')],
    ['Checks', task.checks.map((command) => oneLine(command))],
    ['Review', review && wrapped(`${review.worker}: ${review.summary}`)],
    ['Findings', review?.findings.length ? describeFindings(review.findings).split('\n') : null],
    ['Warnings', task.warnings.flatMap(({ message }) => wrapped(message, 1200))],
    ['Rounds', revisions + retries > 0 && `${plural(revisions, 'revision')}, ${plural(retries, 'retry', 'retries')}`],
    ['Runs', runs.map((run) => `${run.runId}  ${run.taskType} by ${oneLine(run.workerType)}  ${describeStatus(run)}`)],
    ['Tokens', spending.runs > 0 && describeUsage(spending.tokenUsage)],
    ['Notes', notes.map((note) => oneLine(note, 300))],
    ['Allowed now', task.actions.join(', ')],
  ]);
  return `${style.bold(labelOf(task))}  ${task.status}\n${rows}`;
}
