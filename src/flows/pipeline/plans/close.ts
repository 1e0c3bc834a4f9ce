import { transaction } from '../../../ledger/database.ts';
import { getPlan, type Plan, updatePlan } from '../../../ledger/pipeline/plans.ts';
import { tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import type { Warning } from '../../../system/errors.ts';
import { recordAction } from '../actions/intervene.ts';
import type { Actor } from '../actor.ts';
import { cancelRunsOf, closeRunTasks, removeWorktreeIfSafe } from '../clean-up.ts';
import { emit } from '../events.ts';
import { wakeIdeationLoop } from '../ideation/loop.ts';
import { wakeWebhookSender } from '../outbox/webhook-sender.ts';
import { kindOf, refuseUnlessOpen } from '../states.ts';

/** Gives a plan up. What was merged stays on its branch, and a worktree with uncommitted work stays too. */
export async function closePlan({ id }: Plan, actor: Actor): Promise<{ plan: Plan; warnings: Warning[] }> {
  refuseIfNested('close a plan');

  transaction(() => {
    const plan = getPlan(id);
    if (plan.state === 'closed') return;
    refuseUnlessOpen(plan);

    const withReason = { ...actor, reason: actor.reason ?? 'The plan was closed.' };
    for (const task of tasksOfPlan(id))
      if (kindOf(task) !== 'terminal') recordAction(task, { action: 'cancel' }, withReason);
    updatePlan(id, { state: 'closed' });
    emit('plan:closed', { plan }, { by: actor.by, reason: actor.reason ?? null });
  });
  wakeWebhookSender();
  if (getPlan(id).origin === 'idea') await wakeIdeationLoop(id);

  const warnings: Warning[] = [];
  for (const task of tasksOfPlan(id)) {
    await cancelRunsOf(task);
    closeRunTasks(task);
    warnings.push(...(await removeWorktreeIfSafe(task)));
  }
  return { plan: getPlan(id), warnings };
}
