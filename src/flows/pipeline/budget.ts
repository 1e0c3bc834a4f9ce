import fs from 'node:fs';
import type { Config } from '../../config/config.ts';
import { tasksOfPlan } from '../../ledger/pipeline/tasks.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { unique } from '../../system/collections.ts';
import type { Warning } from '../../system/errors.ts';
import { readOwnJson, writeAtomically } from '../../system/files.ts';
import { homePath } from '../../system/home.ts';
import { spendingOf } from '../../tasks/usage.ts';
import { type Budget, budgetWarnings, limitReached, raisedBudget } from '../runtime/budget.ts';
import { workerNamed } from '../runtime/workers.ts';
import { tasksIn } from './advance.ts';
import { workerNamesFor } from './contracts.ts';
import { bySequence, runsFor } from './stage-work.ts';
import { hasEnded, isUnderWay } from './states.ts';
import { currentPlans } from './views/status.ts';

/*
 * A project's budget is stored, because a decision on the board or through MCP starts a scheduler that has no flags.
 * It lasts until none of the plans that it covers is under way.
 */

interface StoredBudget extends Budget {
  /** The plans whose runs count. One that has been delivered still counts while the others go on. */
  planIds: string[];
}

const fileOf = (projectId: string) => homePath('pipeline', `${projectId}.budget.json`);
const save = (projectId: string, budget: StoredBudget) => writeAtomically(fileOf(projectId), JSON.stringify(budget));

/** For whoever starts a scheduler. A budget that sets either limit replaces the stored one, which otherwise goes on. */
export function beginBudget(projectId: string, budget: Budget = {}): void {
  const stored = readOwnJson<StoredBudget>(fileOf(projectId));
  const earlier = plansUnderWay(projectId).some((id) => stored?.planIds.includes(id)) ? stored : undefined;
  const isGiven = budget.maxCost !== undefined || budget.maxTokens !== undefined;
  const { maxCost, maxTokens } = isGiven ? budget : (earlier ?? {});

  if (maxCost || maxTokens) save(projectId, { maxCost, maxTokens, planIds: earlier?.planIds ?? [] });
  else fs.rmSync(fileOf(projectId), { force: true });
  coverPlans(projectId, [projectId]);
}

/** One scheduler may work for several projects. It keeps to the budget of each, and all its plans count towards it. */
export function budgetReachedIn(projectIds: string[]): string | null {
  const reached = projectIds.map((projectId) => {
    const budget = coverPlans(projectId, projectIds);
    return budget && limitReached(spendingOf(runsOfPlans(budget.planIds)), budget);
  });
  return reached.find(Boolean) ?? null;
}

/** Null unless the project's budget is used up. `raised` would let the work go on. */
export function budgetStopOf(projectId: string): { reached: string; raised: Budget } | null {
  const stored = readOwnJson<StoredBudget>(fileOf(projectId));
  if (!stored || !plansUnderWay(projectId).some((id) => stored.planIds.includes(id))) return null;

  const spending = spendingOf(runsOfPlans(stored.planIds));
  const reached = limitReached(spending, stored);
  return reached === null ? null : { reached, raised: raisedBudget(spending, stored) };
}

/** Oldest first. */
export function runsOfPlans(planIds: string[]): RunRecord[] {
  return planIds.flatMap(tasksOfPlan).flatMap(runsFor).sort(bySequence);
}

export function pipelineBudgetWarnings(projectId: string, config: Config, budget: Budget): Warning[] {
  if (!budget.maxCost && !budget.maxTokens) return [];

  const unended = tasksIn(projectId).filter((task) => !hasEnded(task));
  const workers = workerNamesFor(unended, config).map((name) => workerNamed(config, name));
  return budgetWarnings(config, workers, budget);
}

/** Adds the plans that are under way in `projectIds` to a project's budget, if it has one. */
function coverPlans(projectId: string, projectIds: string[]): StoredBudget | undefined {
  const stored = readOwnJson<StoredBudget>(fileOf(projectId));
  if (stored === undefined) return undefined;

  const budget = { ...stored, planIds: unique([...stored.planIds, ...projectIds.flatMap(plansUnderWay)]) };
  if (budget.planIds.length > stored.planIds.length) save(projectId, budget);
  return budget;
}

function plansUnderWay(projectId: string): string[] {
  return currentPlans(projectId).flatMap((plan) => (isUnderWay(plan) ? plan.id : []));
}
