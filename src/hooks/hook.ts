import fs from 'node:fs';
import { hookFile } from '../execution/hook-files.ts';
import { intentOf } from '../guards/intent.ts';
import { objectionToWorker } from '../guards/worker/guard.ts';
import { guardedRun, isRunOfThisHome } from '../guards/worker/run.ts';
import { messageOf } from '../system/errors.ts';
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
    excuse(error);
  }
}

export function excuse(error: unknown): void {
  if (process.env.AGENTCTL_DEBUG) console.error(error);
  process.stderr.write(
    `agentctl: the hook checked nothing, and lets the agent go on: ${oneLine(messageOf(error), 600)}\n`,
  );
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
  if (call.event === 'stop') {
    const reason = await (await import('../guards/worker/stop.ts')).objectionToStopping(input, run);
    return reason === null || input.toolName !== '' ? denial(reason) : JSON.stringify({ decision: 'block', reason });
  }

  return denial(await objectionToWorker(intentOf(input), run));
}

async function inLead({ event }: HookCall, input: HookInput): Promise<string | null> {
  if (event === 'stop') return null;
  if (event === 'session-start') return (await import('../lead/state-file.ts')).statePointer(input.cwd);

  const { key } = (await import('../project/identity.ts')).projectOf(input.cwd);
  const undecided = (await import('../ledger/decisions.ts')).undecidedTaskRefs(key);
  if (undecided.length === 0) return null;
  return denial((await import('../guards/lead/guard.ts')).objectionToLead(intentOf(input), input.cwd, undecided));
}

function denial(reason: string | null): string | null {
  if (reason === null) return null;

  const decision = { permissionDecision: 'deny', permissionDecisionReason: `agentctl: ${reason}` };
  return JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } });
}
