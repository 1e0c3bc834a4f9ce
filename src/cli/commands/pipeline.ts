import { isContractPath } from '../../contract/names.ts';
import { setCapacity } from '../../flows/pipeline/actions/capacity.ts';
import { personAtTerminal } from '../../flows/pipeline/actor.ts';
import { capacityOf } from '../../flows/pipeline/advance.ts';
import { planNamed, taskFrom } from '../../flows/pipeline/find.ts';
import { addContracts } from '../../flows/pipeline/plans/add.ts';
import { appendTask, latestPlan } from '../../flows/pipeline/plans/append.ts';
import type { ScheduledTasks } from '../../flows/pipeline/plans/schedule.ts';
import { configOf, projectAt, registerProject } from '../../flows/pipeline/projects.ts';
import { detachPipeline, runPipeline } from '../../flows/pipeline/run.ts';
import { listAttentionItems } from '../../flows/pipeline/views/attention.ts';
import { pipelineStatus, statusOfPlans } from '../../flows/pipeline/views/status.ts';
import { describePlanTask, diffOfPlanTask } from '../../flows/pipeline/views/task.ts';
import type { Budget } from '../../flows/runtime/budget.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { escapePatch } from '../../snapshot/patch-text.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, printJson, tell, warn } from '../output.ts';
import { STOP_SIGNALS } from '../signals.ts';
import { printPatch } from '../views/patch.ts';
import { attentionView, pipelineRunView, pipelineView, planTaskView } from '../views/pipeline.ts';
import { FAIL } from '../views/style.ts';
import { observeFlow, presentDetached } from '../waiting.ts';

interface Input extends CommonInput, Budget {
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
  detach?: boolean;
  woken?: boolean;
  all?: boolean;
  allProjects?: boolean;
  reset?: boolean;
}

const here = () => projectAt(process.cwd());
const planIfNamed = (name: string | undefined) => (name === undefined ? undefined : planNamed(name));

export async function add({ contracts = [], plan, newPlan, title, json }: Input): Promise<void> {
  const options = { plan: planIfNamed(plan), isNewPlan: newPlan, title };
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

export async function run({ detach, woken, maxCost, maxTokens, json }: Input): Promise<ExitCode> {
  const budget = { maxCost, maxTokens };
  if (detach) {
    const detached = await detachPipeline(process.cwd(), budget, { onWarning: (warning) => warn([warning]) });
    const commands = { status: 'agentctl pipeline status', follow: 'agentctl pipeline events --follow' };
    presentDetached(json, 'scheduler', { ...detached, commands });
    return EXIT.ok;
  }

  const options = { ...budget, isWoken: woken };
  const ended = await observeFlow((observer) => runPipeline(process.cwd(), options, observer), STOP_SIGNALS);
  const failure = ended.message && `${FAIL} ${ended.message}`;
  present(json, ended, () => [pipelineRunView(ended), failure].filter(Boolean).join('\n\n'));
  return ended.exitCode;
}

export async function status({ plan, all, json }: Input): Promise<void> {
  present(json, await pipelineStatus(here(), { plan: planIfNamed(plan), all }), pipelineView);
}

export async function attention({ allProjects, json }: Input): Promise<void> {
  const items = await listAttentionItems(allProjects ? undefined : here().id);
  present(json, { items }, () => attentionView(items) || 'Nothing waits for a decision.');
}

export async function show({ task = '', json }: Input): Promise<void> {
  await recoverAbandonedRuns();
  present(json, describePlanTask(taskFrom(process.cwd(), task)), planTaskView);
}

export async function diff({ task = '', json }: Input): Promise<void> {
  const change = await diffOfPlanTask(taskFrom(process.cwd(), task));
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
