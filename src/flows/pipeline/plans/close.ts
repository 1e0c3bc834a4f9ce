import { transaction } from '../../../ledger/database.ts';
import { getPlan, type Plan, updatePlan } from '../../../ledger/pipeline/plans.ts';
import { tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import type { Notice } from '../../../system/errors.ts';
import { intervene } from '../actions/intervene.ts';
import type { Actor } from '../actor.ts';
import { emit } from '../events.ts';
import { wake } from '../ideation/loop.ts';
import { wakeCourier } from '../outbox/courier.ts';
import { kindOf, refuseUnlessOpen } from '../states.ts';
import { cancelRunsOf, closeRunTasks, removeIfSafe } from '../worktree/tidy.ts';

/** Gives a plan up. What was merged stays on its branch, and a worktree with uncommitted work stays too. */
export async function closePlan({ id }: Plan, actor: Actor): Promise<{ plan: Plan; warnings: Notice[] }> {
  refuseIfNested('close a plan');

  transaction(() => {
    const plan = getPlan(id);
    if (plan.state === 'closed') return;
    refuseUnlessOpen(plan);

    const withReason = { ...actor, reason: actor.reason ?? 'The plan was closed.' };
    for (const task of tasksOfPlan(id))
      if (kindOf(task) !== 'terminal') intervene(task, { action: 'cancel' }, withReason);
    updatePlan(id, { state: 'closed' });
    emit('plan:closed', { plan }, { by: actor.by, reason: actor.reason ?? null });
  });
  wakeCourier();
  if (getPlan(id).origin === 'idea') await wake(id);

  const warnings: Notice[] = [];
  for (const task of tasksOfPlan(id)) {
    await cancelRunsOf(task);
    closeRunTasks(task);
    warnings.push(...(await removeIfSafe(task)));
  }
  return { plan: getPlan(id), warnings };
}
