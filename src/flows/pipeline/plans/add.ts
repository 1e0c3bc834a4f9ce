import { historyOf } from '../../../attempts/history.ts';
import { isReadOnly, proofKeysOf } from '../../../contract/contract.ts';
import { findContracts } from '../../../contract/find.ts';
import { listDocumentsIn } from '../../../contract/list-entry.ts';
import { isContractPath } from '../../../contract/names.ts';
import { pathMatcher } from '../../../contract/scope.ts';
import { currentBranch } from '../../../git/branch.ts';
import { uncommittedPaths } from '../../../git/commit.ts';
import { readCommitEntries } from '../../../git/entries.ts';
import { requireIdleTree } from '../../../git/operation.ts';
import { requireWorkingGit } from '../../../git/repository.ts';
import type { RunPlan } from '../../../job/plan.ts';
import { branchesOf, type Plan, plansOf } from '../../../ledger/pipeline/plans.ts';
import { tasksNamed, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { applyRules } from '../../../runs/admit.ts';
import { freezeRun } from '../../../runs/freeze.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import { refuseEditedContract } from '../../../runs/settings/refuse.ts';
import { taskNameOf } from '../../../runs/stored-run.ts';
import { groupBy, pick, unique } from '../../../system/collections.ts';
import { usageError, warningsFrom } from '../../../system/errors.ts';
import { removeTree, temporaryPathIn } from '../../../system/files.ts';
import { homePath } from '../../../system/home.ts';
import { relativePath } from '../../../system/paths.ts';
import { listSome } from '../../../system/text.ts';
import type { ListOptions } from '../../import/draft.ts';
import { markDeliveredIfLanded } from '../landing/delivery.ts';
import { hasLandedInPart } from '../landing/left-out.ts';
import { wakeWebhookSender } from '../outbox/webhook-sender.ts';
import { configOf, projectAt, registerProject } from '../projects.ts';
import { deliveryStatusOf } from '../views/status.ts';
import { isTaskWorktree } from '../worktree/folder.ts';
import { requireOpen } from './append.ts';
import { type ContractToAdd, contractsOfLists, isTaskList, refuseListOptions } from './lists.ts';
import { amends, type NewTask, newPlan, type ScheduledTasks, schedule } from './schedule.ts';

interface AddOptions extends ListOptions {
  /** By default they join the project's latest open plan of contracts, if it has one. */
  plan?: Plan | undefined;
  isNewPlan?: boolean | undefined;
  title?: string | undefined;
}

/** Schedules contracts by their `depends_on`, and task lists in their order, with no model call. No file is changed. */
export async function addContracts(folder: string, names: string[], options: AddOptions = {}): Promise<ScheduledTasks> {
  refuseIfNested('add tasks');
  const lists: string[] = [];
  for (const name of names) if (await isTaskList(name, folder, options)) lists.push(name);
  const contracts = await findContracts(
    names.filter((name) => !lists.includes(name)),
    folder,
  );
  if (lists.length === 0) {
    refuseListOptions(options);
    return addFound(folder, contracts, options);
  }

  // What has landed decides which of a list's tasks are new.
  for (const plan of plansOf(projectAt(folder).id)) await markDeliveredIfLanded(plan);
  const scratch = temporaryPathIn(homePath('contracts'));
  try {
    const { plan, nothingToAdd, warnings, ...listed } = await contractsOfLists(folder, lists, options, scratch);
    const others = contracts.filter((one) => !listed.contracts.some(({ path }) => path === one.path));
    const all = [...listed.contracts, ...others];
    if (all.length === 0 && plan === undefined) throw nothingToAdd;
    if (all.length === 0 && plan !== undefined) return { plan, tasks: [], warnings };

    const scheduled = await addFound(folder, all, {
      ...options,
      plan: options.plan ?? (options.isNewPlan ? undefined : plan),
    });
    return { ...scheduled, warnings: [...warnings, ...scheduled.warnings] };
  } finally {
    removeTree(scratch);
  }
}

async function addFound(folder: string, contracts: ContractToAdd[], options: AddOptions): Promise<ScheduledTasks> {
  const runPlans = contracts.map(({ path, reorder }) => {
    const { plan } = freezeRun(path, {}, { folder });
    return reorder ? { ...plan, contract: { ...plan.contract, dependsOn: reorder(plan.contract.dependsOn) } } : plan;
  });
  for (const tree of new Set(runPlans.map((plan) => plan.tree))) await requireWorkingGit(tree);
  for (const { contract } of runPlans) refuseEditedContract(contract);
  const projectIds = new Map(
    unique(runPlans.map(({ workspace }) => workspace)).map((one) => [one, registerProject(one).id]),
  );
  const tasks = runPlans.map((plan) => taskFrom(plan, projectIds.get(plan.workspace) ?? ''));
  const bases: Record<string, string | undefined> = {};
  const projectOfTree = new Map(runPlans.map(({ tree }, index) => [tree, tasks[index]?.projectId ?? '']));
  for (const [tree, id] of projectOfTree) bases[id] = await baseFor(tree);

  const projectId = tasks[0]?.projectId ?? '';
  for (const plan of plansOf(projectId)) await markDeliveredIfLanded(plan);
  // Adding all the contracts of a plan that landed in part schedules the ones that it left out.
  const remaining = tasks.filter((task) => !hasLandedInPart(task));
  const wanted = remaining.length > 0 ? remaining : tasks;
  const wantsNew = options.isNewPlan || options.title !== undefined;
  const target =
    (options.plan && (await requireOpen(options.plan))) ??
    (wantsNew ? undefined : planToJoin(projectId, wanted, bases[projectId])) ??
    newPlan({ projectId, origin: 'contracts', title: options.title ?? titleFor(wanted) });

  const scheduled = await schedule(target, wanted, { bases });
  wakeWebhookSender();
  const own = [...new Map(runPlans.flatMap(({ warnings }) => warnings).map((one) => [one.message, one])).values()];
  return { ...scheduled, warnings: [...own, ...scheduled.warnings, ...(await uncommittedWarning(runPlans))] };
}

function taskFrom(plan: RunPlan, projectId: string): NewTask {
  const { phaseId, taskId, title, taskType, body, scope, outOfScope, checks, worker, model, role } = plan.contract;
  const { timeoutSeconds, expectRed, dependsOn, hash, path } = plan.contract;
  if (isReadOnly(taskType)) {
    const hint = 'Run it with `agentctl dispatch`, and add only implementation and testing contracts.';
    throw usageError('NOTHING_TO_MERGE', `${path} is a ${taskType}, which changes nothing.`, hint);
  }

  // Adding a task must not get around its attempt cap. One that the pipeline has run before has the pipeline's caps.
  const earlier = tasksNamed(projectId, taskId).filter(({ spec }) => spec.phaseId === phaseId);
  const isKnown = earlier.some(({ status, spec }) => status !== 'merged' || spec.source === hash);
  if (!isKnown) applyRules({ ...plan, contract: { ...plan.contract, sessionId: null } }, historyOf(taskNameOf(plan)));

  const folder = relativePath(plan.tree, plan.workspace);
  const fields = { phaseId, taskType, body, scope, outOfScope, checks, worker, model, role, timeoutSeconds, expectRed };
  const lists = { steps: itemsUnder(/steps/i, body), criteria: itemsUnder(/acceptance criteria/i, body) };
  const spec = {
    ...fields,
    ...proofKeysOf(plan.contract),
    ...pick(plan.contract, 'sandbox', 'taskList'),
    ...lists,
    folder: folder && `${folder}/`,
    source: hash,
  };
  return { projectId, taskId, title, dependsOn, spec };
}

export function itemsUnder(heading: RegExp, body: string): string[] {
  const [, ...sections] = body.split(/^#{2,3} /m);
  const section = sections.find((part) => heading.test(part.split('\n', 1)[0] ?? ''));
  return Array.from(section?.matchAll(/^(?:[-*]|\d+[.)]) +(?:\[.\] )?(.+)/gm) ?? [], ([, item = '']) => item.trim());
}

/** The branch of the checkout that the contract is for, which need not be the project's main one. */
async function baseFor(tree: string): Promise<string | undefined> {
  const configured = configOf(registerProject(tree)).pipeline.base;
  if (configured || isTaskWorktree(tree)) return configured ?? undefined;

  const branch = await currentBranch(tree);
  // A rebase or a bisect detaches HEAD from the branch that is meant.
  if (branch === null) await requireIdleTree(tree);
  return branch ?? undefined;
}

/**
 * The plan that has all these tasks already, so that repeating the command is safe. Failing that, the plan of a task
 * that they amend, and then the latest plan that is under way.
 */
function planToJoin(projectId: string, tasks: NewTask[], base: string | undefined): Plan | undefined {
  const plans = plansOf(projectId).filter(({ state }) => state !== 'closed' && state !== 'draft');
  const hasAll = (plan: Plan) => {
    const held = tasksOfPlan(plan.id).filter(({ status }) => plan.state !== 'delivered' || status === 'merged');
    const sources = new Set(held.map(({ spec }) => spec.source));
    return tasks.every(({ spec }) => sources.has(spec.source));
  };
  const amended = tasks.flatMap((task) => {
    const latest = tasksNamed(task.projectId, task.taskId).at(-1);
    return latest && amends(task, latest) ? latest.planId : [];
  });
  const landsOnBase = ({ id }: Plan) => branchesOf(id).some((one) => one.projectId === projectId && one.base === base);
  const joinable = plans.filter((plan) => plan.origin === 'contracts' && plan.state === 'open' && landsOnBase(plan));
  const canFinish = (plan: Plan) => deliveryStatusOf(plan) !== 'partial';

  return plans.findLast(hasAll) ?? joinable.findLast(({ id }) => amended.includes(id)) ?? joinable.findLast(canFinish);
}

function titleFor(tasks: NewTask[]): string {
  const phases = new Set(tasks.map(({ spec }) => spec.phaseId));
  return (tasks.length === 1 ? tasks[0]?.title : [...phases].join(', ')) ?? '';
}

async function uncommittedWarning(plans: RunPlan[]) {
  const unseen = new Set<string>();
  for (const [tree, ofTree] of groupBy(plans, (plan) => plan.tree)) {
    const scopes = ofTree.flatMap(({ contract, workspace }) =>
      contract.scope.map((entry) => [relativePath(tree, workspace), entry].filter(Boolean).join('/')),
    );
    const uncommitted = [...(await uncommittedPaths(tree))].filter(pathMatcher(unique(scopes)));
    const imported = ofTree.filter(({ contract }) => contract.taskList !== undefined);
    const tracked = imported.length === 0 ? undefined : await readCommitEntries(tree, 'HEAD');
    // An imported task is given its contract, and those documents of its list that git lacks.
    const isDocument = pathMatcher(
      unique(
        imported.flatMap(({ contract, workspace }) =>
          listDocumentsIn(tree, relativePath(tree, workspace), contract.taskList),
        ),
      ),
    );
    const isGiven = (file: string) => tracked?.has(file) === false && (isContractPath(file) || isDocument(file));
    for (const file of uncommitted) if (!isGiven(file)) unseen.add(file);
  }

  const message = `Tasks start from the base branch, and will not see your uncommitted ${listSome([...unseen])}.`;
  return warningsFrom({ UNCOMMITTED_IN_SCOPE: unseen.size > 0 && message });
}
