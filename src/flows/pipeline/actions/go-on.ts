import { superviseGit } from '../../../git/supervised-git.ts';
import { getPlan, type Plan } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { machineError } from '../../../system/errors.ts';
import { setCapacity } from '../advance.ts';
import { beginBudget, budgetStopOf } from '../budget.ts';
import { markDeliveredIfLanded } from '../landing/delivery.ts';
import { configOf } from '../projects.ts';
import { wakeScheduler } from '../scheduler-lock.ts';
import type { Actor } from './rules.ts';

/* What takes a whole plan on, where the command line would run the pipeline again with other flags. */

export async function raiseBudget(projectId: string): Promise<void> {
  beginBudget(projectId, budgetStopOf(projectId)?.raised);
  await wakeScheduler(projectId);
}

export async function resetCapacity(projectId: string, actor: Actor): Promise<void> {
  const project = getProject(projectId);
  setCapacity(project, configOf(project).pipeline.concurrency === 0 ? 1 : null, actor);
  await wakeScheduler(projectId);
}

/** Fetches, since a pull request is merged elsewhere. Says whether the plan is delivered now. */
export async function fetchDelivery({ id }: Plan, projectId: string): Promise<boolean> {
  const project = getProject(projectId);
  const git = { cwd: project.root, timeoutSeconds: configOf(project).pipeline.gitTimeoutSeconds, signal: undefined };
  const failure = await superviseGit(['fetch', '--all'], git);
  if (failure !== null) throw machineError('GIT_FAILED', failure, 'Mend that, and repeat the command.');

  await markDeliveredIfLanded(getPlan(id));
  return getPlan(id).state === 'delivered';
}
