import fs from 'node:fs';
import path from 'node:path';
import { historyOf, loadHistory } from '../../attempts/history.ts';
import { isAcceptedOrClosed, taskStatusOf } from '../../attempts/task-state.ts';
import type { Contract } from '../../contract/contract.ts';
import { slugify } from '../../contract/draft.ts';
import { contractFileName, flawOfId } from '../../contract/names.ts';
import { transaction } from '../../ledger/database.ts';
import { commitsOf, recordIssue } from '../../ledger/events.ts';
import {
  type GoalOptions,
  type GoalRecord,
  goalRecordOf,
  recordGoal,
  taskRefsOfGoal,
  updateGoalOptions,
} from '../../ledger/goals.ts';
import { takeLock } from '../../ledger/locks.ts';
import { ensureTask, getTask, type TaskName, type TaskRecord, tasksOfProject } from '../../ledger/tasks.ts';
import { projectOf, rememberProject } from '../../project/identity.ts';
import { applyRules } from '../../runs/admit.ts';
import { freezeRun } from '../../runs/freeze.ts';
import { acceptedRun } from '../../runs/run-of-task.ts';
import { usageError } from '../../system/errors.ts';
import { sha256 } from '../../system/hash.ts';
import { prepareHome } from '../../system/home.ts';
import { oneLine, shellWord } from '../../system/text.ts';
import { flowContractsFolder, writeFlowContract } from '../runtime/contracts.ts';
import { flowLockName } from '../runtime/lock.ts';
import type { GoalDraft } from './draft.ts';

/* Gives a goal its name, its tasks and their contracts, or finds those that it has. */

export interface Goal extends Pick<GoalRecord, 'name' | 'isRace' | 'options'> {
  workspace: string;
  /** One for each worker, with the path of its first contract. */
  tasks: (TaskRecord & { contract: string })[];
}

interface Opening {
  name: string | undefined;
  options: GoalOptions;
}

/** Repeating a command finds the goal that it began, for as long as that is open. */
export function openGoal(workspace: string, draft: GoalDraft, { name: asked, options }: Opening) {
  const { key } = projectOf(workspace);
  const hashes = {
    textHash: sha256(draft.body),
    contractsHash: sha256(JSON.stringify([draft.body, draft.fields, draft.workers])),
  };

  prepareHome();
  const lock = takeLock(flowLockName('goal-names', key));
  try {
    for (const name of namesFor(draft.title, asked)) {
      const earlier = goalNamed(workspace, name);
      const record = earlier?.tasks[0] && goalRecordOf(earlier.tasks[0].ref);

      if (earlier !== undefined && record?.contractsHash === hashes.contractsHash && isOpen(earlier))
        return { goal: withOptions(earlier, options), isResumed: true };

      const tasks = tasksFor(key, name, draft.workers);
      // A first try may have failed on its checks or a login. The corrected command keeps the name.
      const isCorrection = record?.textHash === hashes.textHash && isUntried(earlier, tasks);
      if (isCorrection || isFree(key, name, tasks))
        return { goal: create(workspace, draft, tasks, { name, ...hashes, options }), isResumed: false };
    }
  } finally {
    lock.release();
  }
  const hint = `Choose another name, or go on with that task: agentctl continue ${shellWord(asked ?? '')} "<note>"`;
  throw usageError('USAGE', `There is a task named ${asked} already.`, hint);
}

/** Undefined if no goal has this name. */
export function goalNamed(workspace: string, name: string): Goal | undefined {
  const tasks = taskRefsOfGoal(projectOf(workspace).key, name).map((ref) => {
    const task = getTask(ref);
    const file = contractFileName({ ...task, dispatchId: goalRecordOf(ref)?.dispatchId ?? '' });
    return { ...task, contract: path.join(flowContractsFolder(task.projectKey), file) };
  });
  const record = tasks[0] && goalRecordOf(tasks[0].ref);
  return record && { name, isRace: record.isRace, options: record.options, workspace, tasks };
}

/** Options that are given replace those on record, from now on. */
export function withOptions(goal: Goal, given: GoalOptions): Goal {
  const [task] = goal.tasks;
  return task === undefined ? goal : { ...goal, options: updateGoalOptions(task, given) };
}

function* namesFor(title: string, asked: string | undefined): Generator<string> {
  if (asked !== undefined) {
    const flaw = flawOfId(asked);
    if (flaw !== null) throw usageError('USAGE', `${oneLine(flaw.message)}.`, flaw.fix);
    yield asked.normalize('NFC').toLowerCase();
    return;
  }
  yield slugify(title);
  for (let number = 2; ; number++) yield `${slugify(title)}-${number}`;
}

/** A worker that races against itself gets a number. */
function tasksFor(projectKey: string, name: string, workers: string[]): TaskName[] {
  if (workers.length === 1) return [{ projectKey, phaseId: 'run', taskId: name }];

  const slugs = workers.map(slugify);
  return slugs.map((slug, at) => {
    const number = slugs.slice(0, at + 1).filter((other) => other === slug).length;
    return { projectKey, phaseId: 'race', taskId: `${name}.${slug}${number > 1 ? `.${number}` : ''}` };
  });
}

/** A push can fail after the work was accepted, and the same command must then finish it. */
function isOpen({ tasks, options }: Goal): boolean {
  return tasks
    .map(({ ref }) => loadHistory(ref))
    .some((history) => {
      const accepted = options.pr ? acceptedRun(history) : undefined;
      if (accepted === undefined) return !isAcceptedOrClosed(taskStatusOf(history).state);
      return !commitsOf(accepted).some(({ pullRequest }) => pullRequest);
    });
}

/** Whether the goal has these very tasks, and no worker has worked on one. */
function isUntried(goal: Goal | undefined, tasks: TaskName[]): boolean {
  const ids = (list: TaskName[] = []) => list.map(({ taskId }) => taskId).join();
  const histories = tasks.map(historyOf);
  return (
    ids(goal?.tasks) === ids(tasks) &&
    histories.every(({ runs, decisions }) => decisions.length === 0 && !runs.some((run) => run.attemptCounted))
  );
}

function isFree(projectKey: string, name: string, tasks: TaskName[]): boolean {
  const taken = new Set(tasksOfProject(projectKey).map(({ taskId }) => taskId.toLowerCase()));
  const wanted = [name, ...tasks.map(({ taskId }) => taskId)];
  return taskRefsOfGoal(projectKey, name).length === 0 && !wanted.some((id) => taken.has(id.toLowerCase()));
}

/** A goal that its first run would refuse leaves no task behind. */
function create(
  workspace: string,
  draft: GoalDraft,
  names: TaskName[],
  record: Omit<GoalRecord, 'isRace' | 'dispatchId'>,
) {
  const contracts: Contract[] = [];
  try {
    for (const [at, name] of names.entries()) {
      const contract = writeFlowContract(name, { ...draft.fields, worker: draft.workers[at] ?? null }, draft.body);
      contracts.push(contract);
      applyRules(freezeRun(contract.path).plan, historyOf(name));
    }
  } catch (error) {
    for (const contract of contracts) fs.rmSync(contract.path);
    throw error;
  }

  const { key: projectKey, root } = projectOf(workspace);
  const isRace = names.length > 1;
  const tasks = transaction(() => {
    rememberProject(workspace);
    return contracts.map(({ phaseId, taskId, dispatchId, path: contract }) => {
      const task = ensureTask({ projectKey, phaseId, taskId }, draft.title, root);
      recordGoal(task, { ...record, isRace, dispatchId });
      if (draft.issue !== undefined) recordIssue(task, draft.issue);
      return { ...task, contract };
    });
  });
  return { name: record.name, isRace, options: record.options, workspace, tasks } satisfies Goal;
}
