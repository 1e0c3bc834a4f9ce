import { transaction } from '../../../ledger/database.ts';
import {
  findDraft,
  findDraftByKey,
  insertDraft,
  insertMessage,
  type Proposal,
  updateDraft,
} from '../../../ledger/pipeline/ideation.ts';
import { insertPlan, type Plan, plansOf } from '../../../ledger/pipeline/plans.ts';
import type { PipelineProject } from '../../../ledger/pipeline/projects.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import { timestamp } from '../../../system/clock.ts';
import { unique } from '../../../system/collections.ts';
import { refusal, usageError } from '../../../system/errors.ts';
import { oneLine, plural } from '../../../system/text.ts';
import type { Actor } from '../actions/rules.ts';
import { emit } from '../events.ts';
import { planLabelOf } from '../names.ts';
import { newPlan } from '../plans/schedule.ts';
import { listProjects } from '../projects.ts';
import { requireAgents } from './agents.ts';
import {
  type DraftPlanState,
  nextAgent,
  notYetError,
  openMessages,
  refuseUnlessDraft,
  resetVerification,
  sessionNamed,
  sessionOf,
  withoutSecrets,
} from './draft-state.ts';
import { wakeIdeationLoop } from './loop.ts';
import { projectIdOf, proposalProblems } from './proposals.ts';

/* What a person or a client asks of a draft. A change is only recorded here: the caller then starts the loop. */

const LONGEST_MESSAGE = 32_000;
const TITLE_LENGTH = 80;

export function startIdeation(project: PipelineProject, goal: string, actor: Actor, idempotencyKey?: string) {
  refuseIfNested('start a plan');
  refuseInvalidText(goal, 'goal');
  requireAgents(project);

  return transaction(() => {
    const earlier = idempotencyKey ? findDraftByKey(project.id, idempotencyKey) : undefined;
    if (earlier !== undefined) return { plan: planWithGoal(sessionOf(earlier.planId), goal), existing: true };

    const title = oneLine(withoutSecrets(goal, project.id), TITLE_LENGTH);
    const plan = insertPlan(newPlan({ projectId: project.id, title, origin: 'idea' }));
    insertDraft(plan.id, project.id, goal, idempotencyKey || null);
    insertMessage({ planId: plan.id, role: 'user', by: actor.by, text: goal, status: 'queued' });
    emit('ideation:session_created', { plan });
    return { plan, existing: false };
  });
}

/** `queued` says that the planner has another turn to finish first. */
export function sendMessage(name: string, text: string, actor: Actor): { plan: Plan; queued: boolean } {
  refuseIfNested('write to a planner');
  refuseInvalidText(text, 'message');

  return withDraft(name, ({ plan, draft }) => {
    const queued = draft.turn?.agent === 'planner';
    insertMessage({ planId: plan.id, role: 'user', by: actor.by, text, status: 'queued' });
    updateDraft(plan.id, { verification: resetVerification(draft), ...(!queued && { turn: null, rejected: null }) });
    return { plan, queued };
  });
}

/** Lets an agent that failed run again. Otherwise it changes nothing. */
export function retryFailedAgent(name: string): Plan {
  refuseIfNested('work on a plan');

  return withDraft(name, ({ plan }) => {
    updateDraft(plan.id, { failure: null });
    return plan;
  });
}

/** Starts a fresh set of rounds. While the planner or the critic is at work, verification is coming anyway. */
export function triggerVerification(name: string): Plan {
  refuseIfNested('verify a plan');

  return withDraft(name, (session) => {
    const { plan, draft } = session;
    if (nextAgent(session) !== null) return plan;
    if (openMessages(session).length > 0 || draft.question !== null) throw notYetError(session, 'verified');

    updateDraft(plan.id, { verification: resetVerification(draft), due: 'critic', failure: null });
    return plan;
  });
}

/** A person passes this version without the critic's approval, which ends the rounds. */
export function skipVerification(name: string, { by, via, reason }: Actor): Plan {
  refuseIfNested('skip verification');
  if (via !== 'cli') {
    const hint = 'Ask one to run: agentctl pipeline verify --skip --reason "<why>"';
    throw refusal('PERSON_REQUIRED', 'Only a person can skip verification.', hint);
  }
  if (!reason?.trim()) throw usageError('USAGE', 'Skipping verification needs a reason.', 'Add --reason "<why>".');

  return withDraft(name, (session) => {
    const { plan, draft } = session;
    if (openMessages(session).length > 0) throw notYetError(session, 'vouched for');

    const skipped = { by, reason, at: timestamp() };
    const verification = { ...draft.verification, status: 'skipped', unsettledSince: null, skipped } as const;
    updateDraft(plan.id, { verification, due: null, turn: null, question: null, failure: null, rejected: null });
    return plan;
  });
}

/** Reading a draft also restarts its loop, if that has died. So do the two functions below. */
export async function inspectSession(name: string): Promise<DraftPlanState> {
  refuseIfNested('look into a plan');
  return wakeIdeationLoop(sessionNamed(name).plan.id);
}

export async function inspectProposal(id: string): Promise<{ session: DraftPlanState; proposal: Proposal }> {
  const { planId, proposal } = proposalNamed(id);
  return { session: await inspectSession(planId), proposal };
}

export async function listSessions(projectId: string): Promise<DraftPlanState[]> {
  refuseIfNested('list plans');
  const plans = plansOf(projectId).filter(({ origin }) => origin === 'idea');
  return Promise.all(plans.map(({ id }) => wakeIdeationLoop(id)));
}

function proposalNamed(id: string): { planId: string; proposal: Proposal } {
  const [planId = ''] = id.split('-');
  const proposal = findDraft(planId)?.proposals.find((candidate) => candidate.id === id);
  if (proposal !== undefined) return { planId, proposal };

  const message = `No plan has a proposal "${oneLine(id)}". A revision may have removed it.`;
  const hint = "List the plan's proposals again, and use one of their ids.";
  throw usageError('PROPOSAL_NOT_FOUND', message, hint);
}

/** Runs `change` in a transaction, unless the plan is no longer a draft. */
function withDraft<Value>(name: string, change: (session: DraftPlanState) => Value): Value {
  const { id } = sessionNamed(name).plan;

  return transaction(() => {
    const session = sessionOf(id);
    refuseUnlessDraft(session);
    return change(session);
  });
}

function planWithGoal({ plan, draft }: DraftPlanState, goal: string): Plan {
  if (draft.goal === goal) return plan;

  const message = `That idempotency key started ${planLabelOf(plan)}, which has another goal.`;
  const hint = 'Use a new key for a new plan, or send that plan a message.';
  throw usageError('IDEMPOTENCY_KEY_REUSED', message, hint);
}

function refuseInvalidText(text: string, what: string): void {
  if (oneLine(text.trim()) === '') throw usageError('USAGE', `The ${what} is empty.`, 'Say in words what you want.');
  if (text.includes('\0')) throw usageError('USAGE', `The ${what} holds a NUL character.`, 'Send plain text.');
  if (text.length <= LONGEST_MESSAGE) return;

  const lengths = `${plural(text.length, 'character')}, and may have ${plural(LONGEST_MESSAGE, 'character')}`;
  const hint = 'Put the long material in a file of the project, and name that file.';
  throw usageError('USAGE', `The ${what} has ${lengths}.`, hint);
}

/** A dependency is a proposal's id or its `taskId`, and a project its id or its name. */
type ProposalChanges = { [Field in Exclude<keyof Proposal, 'id' | 'taskId'>]?: Proposal[Field] | undefined };

/** Makes a new version of the plan, which is verified afresh. The critic's work on the old one is dropped. */
export function modifyProposal(id: string, changes: ProposalChanges, { by }: Actor) {
  refuseIfNested('change a proposal');
  if (Object.values(changes).every((value) => value === undefined))
    throw usageError('USAGE', 'No change was given.', 'Name at least one field, with its new value.');

  return withDraft(proposalNamed(id).planId, (session) => {
    const { plan, draft } = session;
    // The planner's answer to a message would overwrite the edit.
    if (openMessages(session).length > 0 && nextAgent(session) !== null) throw notYetError(session, 'edited');

    const { proposal: before } = proposalNamed(id);
    const proposal = withChanges(before, changes, session);
    if (JSON.stringify(proposal) === JSON.stringify(before)) return { planId: plan.id, proposal };

    const proposals = draft.proposals.map((other) => (other.id === id ? proposal : other));
    const problems = proposalProblems(proposals, listProjects());
    if (problems.length > 0)
      throw usageError('PROPOSAL_INVALID', problems.join(' '), 'Nothing was changed. Correct that, and repeat it.');

    const version = draft.version + 1;
    const isPlannerNext = openMessages(session).length > 0 || draft.question !== null;
    const verification = resetVerification(draft);
    updateDraft(plan.id, { proposals, version, verification, turn: null, rejected: null });
    if (!isPlannerNext) updateDraft(plan.id, { due: 'critic', failure: null });
    emit('ideation:proposals_ready', { plan }, { proposal_count: proposals.length, version, by });
    return { planId: plan.id, proposal };
  });
}

function withChanges(before: Proposal, changes: ProposalChanges, { plan, draft }: DraftPlanState): Proposal {
  const { title, projectId, dependsOn } = changes;
  const taskIdOf = (name: string) => draft.proposals.find(({ id }) => id === name)?.taskId ?? name;

  return {
    ...before,
    title: title === undefined ? before.title : oneLine(withoutSecrets(title, plan.projectId)),
    description: changes.description ?? before.description,
    scope: changes.scope ?? before.scope,
    steps: changes.steps?.map((step) => withoutSecrets(step, plan.projectId)) ?? before.steps,
    criteria: changes.criteria ?? before.criteria,
    checks: changes.checks ?? before.checks,
    projectId: projectId === undefined ? before.projectId : projectIdOf(projectId, listProjects()),
    dependsOn: dependsOn === undefined ? before.dependsOn : unique(dependsOn.map(taskIdOf)),
  };
}
