import { timestamp } from '../../system/clock.ts';
import { execute, insert, select } from '../database.ts';

export interface Plan {
  id: string;
  /** Where it was made. Its tasks may be in other projects too. */
  projectId: string;
  title: string;
  origin: 'contracts' | 'idea';
  /** A draft has no tasks yet. */
  state: 'draft' | 'open' | 'landing' | 'delivered' | 'closed';
  createdAt: string;
}

/** Where a plan's tasks are merged, in one of its projects. */
export interface PlanBranch {
  planId: string;
  projectId: string;
  name: string;
  base: string;
  /** The last commit that passed the checks for landing, and the last that failed them. */
  checked: string | null;
  failed: string | null;
  /** Why it has not landed. */
  problem: string | null;
  /** The path of its description, while it awaits a pull request. */
  pullRequest: string | null;
}

export function insertPlan(plan: Omit<Plan, 'createdAt'>): Plan {
  insert('plans', { ...plan, createdAt: timestamp() });
  return getPlan(plan.id);
}

export function getPlan(id: string): Plan {
  const [plan] = select<Plan>('SELECT * FROM plans WHERE id = ?', id);
  if (plan === undefined) throw new Error(`plan ${id} is not in the ledger`);
  return plan;
}

/** Oldest first, as are all lists of the pipeline. */
export function allPlans(): Plan[] {
  return select<Plan>('SELECT * FROM plans ORDER BY rowid');
}

/** Those made in the project, and those with a branch in it. */
export function plansOf(projectId: string): Plan[] {
  return select<Plan>(
    'SELECT * FROM plans WHERE projectId = ? OR id IN (SELECT planId FROM planBranches WHERE projectId = ?) ORDER BY rowid',
    projectId,
    projectId,
  );
}

export function updatePlan(id: string, changes: Partial<Pick<Plan, 'state' | 'title'>>): void {
  const { state, title } = { ...getPlan(id), ...changes };
  execute('UPDATE plans SET state = ?, title = ? WHERE id = ?', state, title, id);
}

export function insertBranch(branch: Pick<PlanBranch, 'planId' | 'projectId' | 'name' | 'base'>): void {
  insert('planBranches', branch);
}

export function branchesOf(planId: string): PlanBranch[] {
  return select<PlanBranch>('SELECT * FROM planBranches WHERE planId = ? ORDER BY rowid', planId);
}

export function getBranch({ planId, projectId }: Pick<PlanBranch, 'planId' | 'projectId'>): PlanBranch {
  const branch = branchesOf(planId).find((candidate) => candidate.projectId === projectId);
  if (branch === undefined) throw new Error(`plan ${planId} has no branch in project ${projectId}`);
  return branch;
}

type Landing = Pick<PlanBranch, 'checked' | 'failed' | 'problem' | 'pullRequest'>;

export function updateBranch(key: Pick<PlanBranch, 'planId' | 'projectId'>, changes: Partial<Landing>): void {
  const { checked, failed, problem, pullRequest } = { ...getBranch(key), ...changes };
  execute(
    'UPDATE planBranches SET checked = ?, failed = ?, problem = ?, pullRequest = ? WHERE planId = ? AND projectId = ?',
    ...[checked, failed, problem, pullRequest, key.planId, key.projectId],
  );
}
