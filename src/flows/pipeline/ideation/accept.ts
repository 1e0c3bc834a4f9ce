import { respellScope } from '../../../contract/respell-paths.ts';
import { findDraft, getDraft, updateDraft } from '../../../ledger/pipeline/ideation.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import { timestamp } from '../../../system/clock.ts';
import { pick, unique } from '../../../system/collections.ts';
import { refusal } from '../../../system/errors.ts';
import type { Actor } from '../actions/rules.ts';
import { emit } from '../events.ts';
import { planNamed } from '../find.ts';
import { planLabelOf } from '../names.ts';
import { type ScheduledTasks, schedule } from '../plans/schedule.ts';
import { specFrom } from '../plans/spec.ts';
import { isPresent } from '../projects.ts';
import { type DraftPlanState, draftNeedOf, notYetError, refuseUnlessDraft } from './draft-state.ts';
import { wakeIdeationLoop } from './loop.ts';

/** Turns a verified plan's proposals into tasks. For a plan that is scheduled already, it returns its tasks. */
export async function acceptPlan(planId: string, actor: Actor): Promise<ScheduledTasks> {
  refuseIfNested('accept a plan');
  const named = planNamed(planId);
  const session = findDraft(named.id) && (await wakeIdeationLoop(named.id));
  if (session === undefined || session.draft.acceptance !== null)
    return { plan: session?.plan ?? named, tasks: tasksOfPlan(named.id), warnings: [] };

  refuseUnlessDraft(session);
  if (draftNeedOf(session)?.why !== 'ready') throw notYetError(session, 'accepted');
  refuseMissingProjects(session);

  const { plan, draft } = session;
  const wanted = draft.proposals.map((proposal) => {
    const scope = respellScope(proposal.scope, getProject(proposal.projectId).root);
    const spec = specFrom(plan, { ...proposal, scope });
    return { ...pick(proposal, 'projectId', 'taskId', 'title', 'dependsOn'), spec };
  });
  return schedule(plan, wanted, { inTransaction: () => recordAcceptance(session, actor) });
}

/** The draft can change while scheduling waits for git, so it is read again here. Throwing rolls the new tasks back. */
function recordAcceptance({ plan, draft: seen }: DraftPlanState, { by, reason }: Actor): void {
  const { acceptance, version, verification, proposals } = getDraft(plan.id);
  if (acceptance !== null) return;

  if (version !== seen.version || verification.status !== seen.verification.status) {
    const message = `${planLabelOf(plan)} changed while it was being accepted, so nothing was scheduled.`;
    const hint = `Look again: agentctl pipeline plan ${plan.id}`;
    throw refusal('PLAN_BUSY', message, hint);
  }

  updateDraft(plan.id, { acceptance: { by, reason: reason ?? null, at: timestamp() } });
  const fields = { proposal_count: proposals.length, verification: verification.status, by };
  emit('ideation:session_accepted', { plan }, fields);
}

function refuseMissingProjects({ plan, draft }: DraftPlanState): void {
  const projects = unique(draft.proposals.map(({ projectId }) => projectId)).map(getProject);
  const missing = projects.find((project) => !isPresent(project));
  if (missing === undefined) return;

  const message = `${planLabelOf(plan)} has a task in ${missing.name}, which is no longer at ${missing.root}.`;
  const hint = `Put it back, or have the plan revised: agentctl pipeline ideate --plan ${plan.id} "<what to change>"`;
  throw refusal('PROJECT_NOT_FOUND', message, hint);
}
