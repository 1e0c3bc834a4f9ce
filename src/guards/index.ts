import type { LeadContext } from './lead/guard.ts';
import { effectsOf, type ToolCall } from './tool-call.ts';
import { objectionToWorker } from './worker/guard.ts';
import type { GuardedRun } from './worker/run.ts';

/*
 * The only module of this folder that others import. Each function returns why an agent may not go on, or null. An agent
 * waits for a guard before every tool call, so the rarely needed ones are loaded on demand.
 */

export type { LeadContext, OpenTask } from './lead/guard.ts';
export type { ToolCall } from './tool-call.ts';
export type { GuardedRun } from './worker/run.ts';

export async function guardWorker(call: ToolCall, run: GuardedRun): Promise<string | null> {
  return objectionToWorker(await effectsOf(call, run.env), run);
}

/** Runs the contract's checks before a worker ends. `lastWords` are its final message, or the answer that it hands in. */
export async function guardStop(lastWords: string, run: GuardedRun): Promise<string | null> {
  return (await import('./worker/stop.ts')).objectionToStopping(lastWords, run);
}

export async function guardLead(call: ToolCall, context: LeadContext): Promise<string | null> {
  return (await import('./lead/guard.ts')).objectionToLead(await effectsOf(call, context.env), context);
}
