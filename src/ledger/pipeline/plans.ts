import { timestamp } from '../../system/clock.ts';
import { insert, required, rowsOf, select, update } from '../database.ts';

export interface Plan {
  id: string;
  /** The project in which it was made. Its tasks may be in other projects too. */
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
  /** The path of the pull request's description, while the branch waits for someone to open one. */
  pullRequest: string | null;
}

export function insertPlan(plan: Omit<Plan, 'createdAt'>): Plan {
  insert('plans', { ...plan, createdAt: timestamp() });
  return getPlan(plan.id);
}

export const getPlan = (id: string): Plan => required(rowsOf<Plan>('plans', { id })[0], `plan ${id}`);

/** Oldest first, as are all lists of the pipeline. */
export const allPlans = (): Plan[] => rowsOf('plans');

/** The plans that were made in the project or have a branch in it. */
export function plansOf(projectId: string): Plan[] {
  const withBranch = 'SELECT planId FROM planBranches WHERE projectId = ?1';
  return select(`SELECT * FROM plans WHERE projectId = ?1 OR id IN (${withBranch}) ORDER BY rowid`, projectId);
}

export function updatePlan(id: string, changes: Partial<Pick<Plan, 'state' | 'title'>>): void {
  update('plans', { id }, changes);
}

export function insertBranch(branch: Pick<PlanBranch, 'planId' | 'projectId' | 'name' | 'base'>): void {
  insert('planBranches', branch);
}

export const branchesOf = (planId: string): PlanBranch[] => rowsOf('planBranches', { planId });

type BranchKey = Pick<PlanBranch, 'planId' | 'projectId'>;
type BranchChanges = Partial<Pick<PlanBranch, 'name' | 'checked' | 'failed' | 'problem' | 'pullRequest'>>;

export function getBranch({ planId, projectId }: BranchKey): PlanBranch {
  const [branch] = rowsOf<PlanBranch>('planBranches', { planId, projectId });
  return required(branch, `the branch of plan ${planId} in project ${projectId}`);
}

export function updateBranch({ planId, projectId }: BranchKey, changes: BranchChanges): void {
  update('planBranches', { planId, projectId }, changes);
}
