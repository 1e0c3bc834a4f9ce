import { transaction } from '../../../ledger/database.ts';
import { type Lock, tryLock } from '../../../ledger/locks.ts';
import { type AgentTurn, getDraft, updateDraft } from '../../../ledger/pipeline/ideation.ts';
import { getPlan, type Plan } from '../../../ledger/pipeline/plans.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import { sleep } from '../../../system/clock.ts';
import { AgentctlError, EXIT, toAgentctlError } from '../../../system/errors.ts';
import { homePath } from '../../../system/home.ts';
import { detach } from '../../runtime/detach.ts';
import { type FlowObserver, RunDriver } from '../../runtime/driver.ts';
import { withLock } from '../../runtime/lock.ts';
import { planLabelOf } from '../names.ts';
import { cancelUnwantedRuns, closeAgentTasks, runTurn } from './agents.ts';
import { type DraftPlanState, lockOf, MOST_ROUNDS, needsLoop, nextAgent, sessionOf } from './draft-state.ts';
import { beginTurn, endTurn, recordAgentFailure } from './turns.ts';

const POLL_MS = 250;

/** Works on a draft until it needs nobody or a person. If another process is at it, waits, and takes over should it die. */
export async function workOnDraft(planId: string, observer: FlowObserver): Promise<DraftPlanState> {
  for (let hasSaid = false; ; hasSaid = true) {
    const session = sessionOf(planId);
    if (!needsLoop(session)) return session;
    if (observer.signal?.aborted) throw interrupted(session.plan);
    if (!session.hasLiveLoop && (await runIdeationLoop(planId, observer))) continue;

    if (!hasSaid) observer.onMessage?.('Another process is at work on this plan. Waiting for it.');
    await sleep(POLL_MS);
  }
}

/** Starts a loop in the background, if the draft needs one and has none. */
export async function wakeIdeationLoop(planId: string): Promise<DraftPlanState> {
  const session = sessionOf(planId);
  if (session.hasLiveLoop || !needsLoop(session)) return session;

  await detach(['pipeline', 'ideation-loop', planId], logOf(planId), () => {
    const now = sessionOf(planId);
    return !needsLoop(now) || (now.hasLiveLoop && now.draft.loopPid !== null);
  });
  return sessionOf(planId);
}

export const logOf = (planId: string): string => homePath('ideation', `${planId}.log`);

/** False if another process holds the plan's lock. */
export async function runIdeationLoop(planId: string, observer: FlowObserver): Promise<boolean> {
  refuseIfNested('work on a plan');
  const lock = tryLockPlan(planId);
  if (lock === undefined) return false;

  return withLock(lock, async () => {
    do {
      await step(planId, observer);
    } while (!releaseIfIdle(planId, lock));
    return true;
  });
}

/*
 * The lock is taken and given up inside transactions. Whoever adds work therefore either finds the loop gone, and
 * starts one, or is sure that it will see that work.
 */

function tryLockPlan(planId: string): Lock | undefined {
  return transaction(() => {
    const lock = tryLock(lockOf(planId));
    if (lock !== undefined) updateDraft(planId, { loopPid: process.pid });
    return lock;
  });
}

function releaseIfIdle(planId: string, lock: Lock): boolean {
  return transaction(() => {
    const session = sessionOf(planId);
    if (nextAgent(session) !== null) return false;

    closeAgentTasks(session.plan);
    updateDraft(planId, { turn: null, loopPid: null });
    lock.release();
    return true;
  });
}

async function step(planId: string, observer: FlowObserver): Promise<void> {
  const [session, turn] = transaction(() => {
    const now = sessionOf(planId);
    const agent = nextAgent(now);
    return [now, agent && (now.draft.turn ?? beginTurn(now, agent))] as const;
  });

  await cancelUnwantedRuns(session.plan, turn);
  if (turn === null) return;

  observer.onMessage?.(describeTurn(session, turn));
  await runAgentTurn(session.plan, turn, observer);
  await cancelUnwantedRuns(session.plan, null);
}

/** If the plan is closed or changed during a turn, that turn's result is dropped. */
async function runAgentTurn(plan: Plan, turn: AgentTurn, observer: FlowObserver): Promise<void> {
  const isWanted = () => getPlan(plan.id).state === 'draft' && getDraft(plan.id).turn?.dispatchId === turn.dispatchId;
  const ifWanted = (record: (session: DraftPlanState) => void) =>
    transaction(() => {
      if (isWanted()) record(sessionOf(plan.id));
    });

  const stop = new AbortController();
  const watch = setInterval(() => {
    if (observer.signal?.aborted || !isWanted()) stop.abort();
  }, POLL_MS);
  try {
    const driver = new RunDriver({ ...observer, signal: stop.signal }, { mayGoOn: isWanted });
    const result = await runTurn(plan, turn, driver);
    ifWanted((session) => endTurn(session, turn.agent, result));
  } catch (cause) {
    if (observer.signal?.aborted) throw interrupted(plan);

    const { code, message, hint } = toAgentctlError(cause);
    const failure = { agent: turn.agent, code, message: `${message} ${hint}`, runId: null };
    ifWanted((session) => recordAgentFailure(session, failure));
  } finally {
    clearInterval(watch);
  }
}

function describeTurn({ draft: { version, verification, rejected } }: DraftPlanState, { agent }: AgentTurn): string {
  if (rejected !== null)
    return `The ${agent}'s answer could not be used. Asking again.\n  ${rejected.faults.join('\n  ')}`;
  if (agent === 'critic')
    return `The critic verifies version ${version}: round ${verification.round + 1} of ${MOST_ROUNDS}.`;
  return version === 0 ? 'The planner drafts the plan.' : `The planner revises version ${version}.`;
}

function interrupted(plan: Plan): AgentctlError {
  const message = `Stopped waiting for ${planLabelOf(plan)}. A run that has started goes on.`;
  const hint = `Go on from here: agentctl pipeline ideate --plan ${plan.id}`;
  return new AgentctlError(EXIT.stillRunning, 'FLOW_INTERRUPTED', message, hint);
}
