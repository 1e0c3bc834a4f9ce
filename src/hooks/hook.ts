import fs from 'node:fs';
import { type GuardedRun, guardLead, guardStop, guardWorker } from '../guards/index.ts';
import { type HookContext, hookFile } from '../job/hook-files.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { loadSnapshot } from '../snapshot/manifests.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { messageOf } from '../system/errors.ts';
import { readOwnJson } from '../system/files.ts';
import { homePath, runPath } from '../system/home.ts';
import { realPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import type { HookEvent } from '../workers/hook-settings.ts';
import { type HookInput, readHookInput } from './input.ts';

export interface HookCall {
  event: HookEvent;
  home?: string | undefined;
  /** Set on hooks that were activated for one run. */
  run?: string | undefined;
}

/** Answers one call from an agent. It never fails: whatever goes wrong, the agent may go on. */
export async function runHook(call: HookCall): Promise<void> {
  try {
    const reply = await replyTo(call, await readHookInput());
    if (reply !== null) process.stdout.write(`${reply}\n`);
  } catch (error) {
    reportHookError(error);
  }
}

export function reportHookError(error: unknown): void {
  if (process.env.AGENTCTL_DEBUG) console.error(error);
  const reason = oneLine(messageOf(error), 600);
  process.stderr.write(`agentctl: the hook checked nothing, and lets the agent go on: ${reason}\n`);
}

async function replyTo(call: HookCall, input: HookInput): Promise<string | null> {
  const runId = call.run ?? process.env.AGENTCTL_RUN_ID ?? '';
  // A project's hooks pin the lead's home, and a worker in that project may belong to another.
  if (call.home !== undefined && !isRunOfThisHome(runId)) process.env.AGENTCTL_HOME = call.home;

  if (isRunOfThisHome(runId)) return inWorker(call, input, runId);
  if (call.run !== undefined) throw new Error(`the run ${call.run} is not in the home`);
  return inLead(call, input);
}

async function inWorker(call: HookCall, input: HookInput, runId: string): Promise<string | null> {
  const run = guardedRun(runId);
  if (run === null) return null;

  // Once the run's own hooks have shown that they work, those of the project leave it to them.
  const activated = hookFile(run.folder, 'activated');
  if (call.run !== undefined) fs.writeFileSync(activated, '');
  else if (fs.existsSync(activated)) return null;

  if (call.event === 'session-start') return null;
  if (call.event === 'pre-tool-use') return denial(await guardWorker(input, run));

  // A hook that is registered twice runs twice at once, and one objection is enough.
  const lock = (await import('../runs/locks.ts')).tryStopHookLock(runId);
  if (lock === undefined) return null;

  const answer = input.lastMessage || JSON.stringify(input.toolInput);
  const reason = await guardStop(answer, run).finally(() => lock.release());
  return reason === null || input.toolName !== '' ? denial(reason) : JSON.stringify({ decision: 'block', reason });
}

function isRunOfThisHome(runId: string): boolean {
  return /^\w+$/.test(runId) && fs.existsSync(runPath(runId, 'plan.json'));
}

/** Null before its worker has started, and after it has ended. */
function guardedRun(runId: string): GuardedRun | null {
  const folder = runPath(runId);
  const context = readOwnJson<HookContext>(hookFile(folder, 'context'));
  if (context === undefined) return null;

  const plan = loadPlan(runId);
  let snapshot: Snapshot | undefined;
  return {
    ...context,
    plan,
    folder,
    home: realPath(homePath()),
    env: process.env,
    baseline: () => (snapshot ??= loadSnapshot(context.snapshot)),
    sealedFiles: async () => context.sealed ?? (await import('../ledger/artifacts.ts')).sealedFilesIn(plan.workspace),
    secrets: async () => (await import('../runs/secrets.ts')).localSecrets(plan),
  };
}

async function inLead({ event }: HookCall, input: HookInput): Promise<string | null> {
  if (event === 'stop') return null;
  if (event === 'session-start') return (await import('../lead/state-file.ts')).statePointer(input.cwd);

  const { key } = (await import('../project/identity.ts')).projectOf(input.cwd);
  const undecided = (await import('../ledger/events.ts')).undecidedTaskRefs(key);
  const context = undecided.length === 0 ? null : (await import('./lead-context.ts')).leadContext(input.cwd, undecided);
  return context && denial(await guardLead(input, context));
}

function denial(reason: string | null): string | null {
  if (reason === null) return null;

  const decision = { permissionDecision: 'deny', permissionDecisionReason: `agentctl: ${reason}` };
  return JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } });
}
