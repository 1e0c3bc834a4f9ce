import { isContractPath } from '../../contract/names.ts';
import { describeFindings, describeUsage } from '../../evidence/describe.ts';
import type { ListOptions } from '../../flows/import/draft.ts';
import { personAtTerminal } from '../../flows/pipeline/actions/rules.ts';
import { capacityOf, setCapacity } from '../../flows/pipeline/advance.ts';
import { heldChangesOf } from '../../flows/pipeline/conflicts/held.ts';
import { planNamed, taskFrom } from '../../flows/pipeline/find.ts';
import { landPlan } from '../../flows/pipeline/land-plan.ts';
import type { LandingFlags } from '../../flows/pipeline/landing/options.ts';
import { labelOf, planLabelOf } from '../../flows/pipeline/names.ts';
import { addContracts } from '../../flows/pipeline/plans/add.ts';
import { appendTask, latestPlan } from '../../flows/pipeline/plans/append.ts';
import type { ScheduledTasks } from '../../flows/pipeline/plans/schedule.ts';
import { configOf, projectAt, registerProject } from '../../flows/pipeline/projects.ts';
import { detachPipeline, type PipelineRun, runPipeline } from '../../flows/pipeline/run.ts';
import { type AttentionItem, foldersOf, listAttentionItems } from '../../flows/pipeline/views/attention.ts';
import {
  type PipelineStatus,
  type PlanSummary,
  type PlanTaskSummary,
  pipelineStatus,
  statusOfPlans,
} from '../../flows/pipeline/views/status.ts';
import { describePlanTask, diffOfPlanTask, type PlanTaskDetail } from '../../flows/pipeline/views/task.ts';
import type { Budget } from '../../flows/runtime/budget.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { escapePatch } from '../../snapshot/patch-text.ts';
import { forAnyFolder } from '../../system/any-folder.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { displayName, listSome, oneLine, plural, printable } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, printJson, tell, warn } from '../output.ts';
import { STOP_SIGNALS } from '../signals.ts';
import { outsideChangesView, sidesView } from '../views/conflict.ts';
import { printPatch } from '../views/patch.ts';
import { describeStatus } from '../views/runs.ts';
import { FAIL, firstFew, labelled, PASS, printableLines, style, table, wrapped } from '../views/style.ts';
import { observeFlow, presentDetached } from '../waiting.ts';

interface Input extends CommonInput, Budget, LandingFlags, Pick<ListOptions, 'format' | 'tag' | 'optional' | 'out'> {
  contracts?: string[];
  task?: string;
  folder?: string;
  name?: string;
  n?: number;
  plan?: string;
  newPlan?: boolean;
  title?: string;
  step?: string[];
  criterion?: string[];
  scope?: string[];
  verify?: string[];
  dependsOn?: string[];
  worker?: string;
  reason?: string;
  by?: string;
  detach?: boolean;
  woken?: boolean;
  all?: boolean;
  allProjects?: boolean;
  reset?: boolean;
}

const here = () => projectAt(process.cwd());
const planIfNamed = (name: string | undefined) => (name === undefined ? undefined : planNamed(name));

export async function add({ contracts = [], plan, newPlan, title, json, ...forLists }: Input): Promise<void> {
  const options = { ...forLists, plan: planIfNamed(plan), isNewPlan: newPlan, title };
  return presentScheduled(await addContracts(process.cwd(), contracts, options), json);
}

export async function append({ task = '', json, ...input }: Input): Promise<void> {
  const plan = planIfNamed(input.plan) ?? latestPlan(here().id);
  if (isContractPath(task)) return presentScheduled(await addContracts(process.cwd(), [task], { plan }), json);

  const { step: steps = [], criterion: criteria = [], scope = [], verify: checks = [], dependsOn = [], worker } = input;
  const projectId = registerProject(process.cwd()).id;
  const addition = { title: task, steps, criteria, scope, checks, dependsOn, worker, projectId };
  return presentScheduled(await appendTask(plan, addition, personAtTerminal(input.reason)), json);
}

export function register({ folder = '.', name, json }: Input): void {
  const { id, root, name: called } = registerProject(folder, name);
  present(json, { id, name: called, root }, () => oneLine(`${id} (${called}) is ${root}`, 1000));
}

export async function run({ detach, woken, maxCost, maxTokens, pr, squash, json }: Input): Promise<ExitCode> {
  const flags = { maxCost, maxTokens, pr, squash };
  if (detach) {
    const detached = await detachPipeline(process.cwd(), flags, { onWarning: (warning) => warn([warning]) });
    const commands = { status: 'agentctl pipeline status', follow: 'agentctl pipeline events --follow' };
    presentDetached(json, 'scheduler', { ...detached, commands });
    return EXIT.ok;
  }

  const options = { ...flags, isWoken: woken };
  const ended = await observeFlow((observer) => runPipeline(process.cwd(), options, observer), {
    signals: STOP_SIGNALS,
  });
  return presentRun(ended, json);
}

export async function land({ plan = '', reason, by, pr, squash, json }: Input): Promise<ExitCode> {
  const [named, actor] = [planNamed(plan), personAtTerminal(reason, by)];
  const ended = await observeFlow((observer) => landPlan(named, actor, { pr, squash }, observer), {
    signals: STOP_SIGNALS,
  });
  return presentRun(ended, json);
}

function presentRun(ended: PipelineRun, json: boolean | undefined): ExitCode {
  const failure = ended.message && `${FAIL} ${ended.message}`;
  present(json, ended, () => [pipelineRunView(ended), failure].filter(Boolean).join('\n\n'));
  return ended.exitCode;
}

export async function status({ plan, all, json }: Input): Promise<void> {
  const found = await pipelineStatus(here(), { plan: planIfNamed(plan), all });
  present(json, found, pipelineView);

  const isShown = (item: AttentionItem) => found.plans.some(({ id }) => id === item.plan.id);
  if (!json && (await listAttentionItems(here().id)).some(isShown))
    tell('Something waits for you. See what, and how to go on: agentctl pipeline attention');
}

export async function attention({ allProjects, json }: Input): Promise<void> {
  const found = await listAttentionItems(allProjects ? undefined : here().id);
  const items = allProjects ? found.map((item) => forAnyFolder(item, foldersOf(item))) : found;
  present(json, { items }, () => attentionView(items) || 'Nothing waits for a decision.');
}

export async function show({ task = '', json }: Input): Promise<void> {
  await recoverAbandonedRuns();
  present(json, describePlanTask(taskFrom(process.cwd(), task)), planTaskView);
}

export async function diff({ task = '', json }: Input): Promise<void> {
  const found = taskFrom(process.cwd(), task);
  const change = await diffOfPlanTask(found);
  if (!json && heldChangesOf(found) !== null) tell('This is what the merger changed outside the conflicting hunks.');
  if (json) printJson(change);
  else if (change.patch !== '') printPatch(escapePatch(change.patch));
  else tell('It has changed nothing so far.');
}

export function capacity({ n, reset, reason, json }: Input): void {
  const now =
    n === undefined && !reset
      ? capacityOf(here().id, configOf(here()))
      : setCapacity(registerProject(process.cwd()), n ?? null, personAtTerminal(reason));
  present(json, now, ({ used, max, available }) => `${used} of ${max} in use, ${available} available`);
}

function presentScheduled({ plan, warnings }: ScheduledTasks, json: boolean | undefined): void {
  const overview = statusOfPlans(plan.projectId, [plan]);
  warn(warnings);
  present(json, { planId: plan.id, ...overview, warnings }, pipelineView);
  if (!json && overview.schedulerPid === null && plan.state === 'open') tell('Start with: agentctl pipeline run');
}

function pipelineView({ plans, tasks, schedulerPid }: PipelineStatus): string {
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
  return [heading, ...branches, ...taskTable, ...linesOnUnmerged(plan, tasks)].join('\n');
}

function linesOnUnmerged({ id, state, deliveryStatus, leftOut }: PlanSummary, tasks: PlanTaskSummary[]): string[] {
  if (state === 'closed') return [];
  if (deliveryStatus === 'partial') {
    const hasMerged = tasks.some(({ status }) => status === 'merged');
    const other = hasMerged ? 'land the merged ones: agentctl pipeline land' : 'give up: agentctl pipeline close';
    return [`Retry the tasks that are not merged, or ${other} ${id}`];
  }

  const later =
    state === 'delivered' ? ' Their work is kept. To do them later, add their contracts or list again.' : '';
  return leftOut.length === 0 ? [] : [`Left out, and not done: ${printable(listSome(leftOut))}.${later}`];
}

function pipelineRunView(ended: PipelineRun): string {
  const leftOut = ended.plans.flatMap((plan) => plan.leftOut).length;
  const verdicts: Record<number, string> = {
    0: leftOut === 0 ? `${PASS} Delivered.` : `${PASS} Landed, without ${plural(leftOut, 'task')}.`,
    1: `${FAIL} Ended with tasks that are not merged.`,
    3: `${style.yellow('!')} ${ended.attention.length > 0 ? 'Waiting for a decision.' : 'Nothing may start: see `agentctl pipeline capacity`.'}`,
  };
  if (ended.plans.length === 0) return attentionView(ended.attention) || pipelineView(ended);

  return [pipelineView(ended), attentionView(ended.attention), verdicts[ended.exitCode]].filter(Boolean).join('\n\n');
}

function attentionView(items: AttentionItem[]): string {
  const views = items.map(({ kind, project, plan, task, reason, next, changedOutsideConflict = null }) => {
    const heading = `${style.bold(kind)}  ${task ? labelOf(task) : planLabelOf(plan)}, in ${oneLine(project.name)}`;
    return `${heading}\n${labelled([
      ['Why', wrapped(reason, 1200)],
      ['Outside', outsideChangesView(changedOutsideConflict)],
      ['Next', printableLines(next)],
    ])}`;
  });
  return views.join('\n\n');
}

function planTaskView(task: PlanTaskDetail): string {
  const { review, spending, revisions, retries, runs } = task;
  const notes = task.notes.map(({ action, by, text }) => `${action} by ${by}${text === null ? '' : `: ${text}`}`);
  const rows = labelled([
    ['Why', task.reason && printableLines(task.reason).slice(0, 30)],
    ['Plan', planLabelOf({ id: task.planId, title: task.planTitle })],
    ['Waits for', task.blockedBy.map((other) => `${labelOf(other)}: ${other.status}`)],
    ['Branch', printable(`${task.branch} → ${task.targetBranch}`)],
    ['Worktree', task.worktree && printable(task.worktree)],
    ['Conflicts', firstFew(task.conflictFiles, 20, (file) => displayName(file, 500))],
    ['Outside', outsideChangesView(task.changedOutsideConflict)],
    ['Merged as', task.mergeCommit],
    ['Scope', wrapped(task.scope.join(', ') || 'the whole workspace')],
    ['Checks', task.checks.map((command) => oneLine(command))],
    ['Proof', task.proofSummary && wrapped(task.proofSummary)],
    ['Review', review && wrapped(`${review.worker}: ${review.summary}`)],
    ['Findings', review?.findings.length ? describeFindings(review.findings).split('\n') : null],
    ['Warnings', task.warnings.flatMap(({ message }) => wrapped(message, 1200))],
    ['Rounds', revisions + retries > 0 && `${plural(revisions, 'revision')}, ${plural(retries, 'retry', 'retries')}`],
    ['Runs', runs.map((run) => `${run.runId}  ${run.taskType} by ${oneLine(run.workerType)}  ${describeStatus(run)}`)],
    ['Tokens', spending.runs > 0 && describeUsage(spending.tokenUsage)],
    ['Notes', notes.map((note) => oneLine(note, 300))],
    ['Allowed now', task.actions.join(', ')],
  ]);
  return [`${style.bold(labelOf(task))}  ${task.status}\n${rows}`, ...task.conflictSides.map(sidesView)].join('\n\n');
}
