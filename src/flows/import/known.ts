import fs from 'node:fs';
import path from 'node:path';
import { loadHistory } from '../../attempts/history.ts';
import { type Contract, isReadOnly } from '../../contract/contract.ts';
import { globIn } from '../../contract/find.ts';
import type { ListEntry } from '../../contract/list-entry.ts';
import { stemOf } from '../../contract/names.ts';
import { readContract } from '../../contract/parse.ts';
import { allPlans } from '../../ledger/pipeline/plans.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import { type PlanTask, tasksOfPlan } from '../../ledger/pipeline/tasks.ts';
import { tasksOfProject } from '../../ledger/tasks.ts';
import { projectOf } from '../../project/identity.ts';
import { loadPlan } from '../../runs/stored-run.ts';
import { unique } from '../../system/collections.ts';
import { orUndefined } from '../../system/errors.ts';
import { readTextOrEmpty } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';

/* What has been imported is not recorded anywhere. It is worked out from the contracts, the runs and the pipeline. */

/** A task of a list that was imported before. */
export interface KnownTask extends ListEntry {
  phaseId: string;
  taskId: string;
  /** Its first contract, if that is still in the project. */
  contract?: Contract;
  hasRun?: boolean;
  /** It has been accepted, or delivered with its plan. */
  hasLanded?: boolean;
  /** Its task in a plan that is under way. */
  scheduled?: PlanTask;
}

export interface KnownTasks {
  tasks: KnownTask[];
  /** In lower case: the ids of all the project's tasks, since `depends_on` names a task without its phase. */
  takenIds: Set<string>;
  /** By phase and task id: contracts that name no list, as after an edit that has made one invalid. */
  otherContracts: Map<string, string>;
}

export const nameOf = ({ phaseId, taskId }: Pick<Contract, 'phaseId' | 'taskId'>): string => `${phaseId}/${taskId}`;

/** `folders` may hold contracts too. Of the runs, only those of this phase are read. */
export async function findKnownTasks(workspace: string, folders: string[], phaseId: string): Promise<KnownTasks> {
  const known = new Map<string, KnownTask>();
  const takenIds = new Set<string>();
  const otherContracts = new Map<string, string>();
  const add = (name: Pick<Contract, 'phaseId' | 'taskId'>, entry: ListEntry | undefined, facts: Partial<KnownTask>) => {
    takenIds.add(name.taskId.toLowerCase());
    if (entry === undefined) return;
    const ids = { phaseId: name.phaseId, taskId: name.taskId };
    known.set(nameOf(name), { ...entry, ...ids, ...facts, ...known.get(nameOf(name)) });
  };

  for (const file of await contractFilesIn(workspace, folders)) {
    const mayBeImported = /task[_ -]?list/i.test(readTextOrEmpty(file).replaceAll('\0', ''));
    const contract = mayBeImported ? orUndefined(() => readContract(file).contract) : undefined;
    const [phase = '', taskId = ''] = stemOf(file).normalize('NFC').split('__');
    if (contract?.taskList === undefined) otherContracts.set(nameOf({ phaseId: phase, taskId }), file);
    else if (!isReadOnly(contract.taskType)) add(contract, contract.taskList, { contract });
  }

  const { key } = projectOf(workspace);
  for (const plan of allPlans()
    .toReversed()
    .filter(({ state }) => state !== 'draft')) {
    for (const task of tasksOfPlan(plan.id).filter(({ projectId }) => getProject(projectId).key === key)) {
      const isLanded = plan.state === 'delivered' && task.status === 'merged';
      const isUnderWay = plan.state === 'open' || plan.state === 'landing';
      const facts = isLanded ? { hasLanded: true } : isUnderWay ? { scheduled: task } : {};
      add({ ...task, ...task.spec }, task.spec.taskList, facts);
    }
  }

  for (const task of tasksOfProject(key).filter((one) => one.phaseId === phaseId)) {
    const { runs, decisions } = loadHistory(task.ref);
    const plan = orUndefined(() => loadPlan(runs.at(-1)?.id ?? ''));
    if (plan === undefined || plan.flow?.isPipelineWorktree) continue;
    const hasLanded = decisions.at(-1)?.kind === 'accepted';
    add(task, plan.contract.taskList, { hasRun: true, ...(hasLanded && { hasLanded }) });
  }
  return { tasks: [...known.values()], takenIds, otherContracts };
}

/** In natural order of their names, so that a task's first contract comes before its retries. */
async function contractFilesIn(workspace: string, folders: string[]): Promise<string[]> {
  const roots = [workspace, ...folders.filter((folder) => !isWithin(workspace, folder) && fs.existsSync(folder))];
  const files: string[] = [];
  for (const root of unique(roots))
    files.push(...(await globIn(root, ['**/*.pending.md'], { onlyFiles: true })).map((file) => path.join(root, file)));

  const { compare } = new Intl.Collator('en', { numeric: true });
  return unique(files).sort((one, other) => compare(path.basename(one), path.basename(other)));
}
