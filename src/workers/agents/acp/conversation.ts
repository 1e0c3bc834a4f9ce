import { Readable } from 'node:stream';
import { type AnyMessage, type ClientContext, client, RequestError } from '@agentclientprotocol/sdk';
import { messageOf } from '../../../system/errors.ts';
import { oneLine } from '../../../system/text.ts';
import type { Emit } from '../../adapter.ts';
import type { Assignment } from '../../assignment.ts';
import { type AgentError, classifyError, crashFailure, setupFailure } from '../../failures.ts';
import { shareOfRun } from '../../usage.ts';
import { UNKNOWN_USAGE, type Worker, type WorkerFailure } from '../../worker.ts';
import { choose, permits } from './permissions.ts';
import { AUTH_REQUIRED, openSession, SetupError } from './session.ts';
import type { Updates } from './updates.ts';
import { tokensOf } from './usage.ts';

export interface Line {
  received: Readable;
  send(message: AnyMessage): void;
}

export interface Context {
  assignment: Assignment;
  emit: Emit;
  updates: Updates;
  /** Filled in once the agent has said who it is. */
  peer: { name: string };
  stop: AbortSignal;
}

/** Holds one turn with the agent. If the agent goes away in the middle, the way in which it ended says why. */
export async function converse({ received, send }: Line, context: Context): Promise<void> {
  const { assignment, emit, updates, stop } = context;
  const denied = new Set<string>();

  const app = client({ name: 'agentctl' }).onRequest('session/request_permission', ({ params }) => {
    if (stop.aborted) return { outcome: { outcome: 'cancelled' } };

    const call = updates.toolCall(params.toolCall);
    const isPermitted = permits(call, assignment);
    const outcome = choose(params.options, isPermitted);
    if (!isPermitted || outcome.outcome === 'cancelled') {
      emit({ type: 'denied', tools: [...denied.add(`"${updates.describe(call)}"`)] });
    }
    return { outcome };
  });
  const connection = app.connect({ readable: Readable.toWeb(received), writable: new WritableStream({ write: send }) });

  try {
    await takeTurn(connection.agent, context);
  } catch (error) {
    const wentAway = connection.signal.aborted && !(error instanceof RequestError || error instanceof SetupError);
    if (!wentAway) emit({ type: 'failure', failure: failureOf(error, assignment.worker) });
  } finally {
    connection.close();
  }
}

async function takeTurn(agent: ClientContext, { assignment, emit, updates, peer, stop }: Context): Promise<void> {
  const { worker, prompt, resume } = assignment;
  const { sessionId, agentName } = await openSession(agent, assignment, updates, emit);
  peer.name = agentName;
  if (stop.aborted) return;

  stop.addEventListener('abort', () => void agent.notify('session/cancel', { sessionId }).catch(() => {}));
  updates.begin();
  const response = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: prompt }] });
  if (stop.aborted) return;

  const tokens = tokensOf(response, { agentName, isResumed: resume !== null, usedTools: updates.usedTools });
  const { costUsd } = shareOfRun({ ...UNKNOWN_USAGE, costUsd: updates.costUsd || null }, sessionId, resume);
  emit({ type: 'usage', usage: { ...tokens, costUsd } });
  updates.message.deliver();

  if (response.stopReason === 'end_turn') return emit({ type: 'finished' });
  emit({ type: 'failure', failure: classifyError(worker, { message: `its turn ended with ${response.stopReason}` }) });
}

function failureOf(error: unknown, worker: Worker): WorkerFailure {
  if (error instanceof SetupError) return setupFailure(worker, error.message);
  if (error instanceof RequestError) return classifyError(worker, agentErrorOf(error));
  // The SDK does not check the shape of a response.
  return crashFailure(worker, 'gave a response that could not be read', oneLine(messageOf(error)));
}

/** Gemini gives the HTTP status as the error's code. */
function agentErrorOf({ code, message, data }: RequestError): AgentError {
  return {
    message: data === undefined ? message : `${message} ${JSON.stringify(data)}`,
    httpStatus: code === AUTH_REQUIRED ? 401 : code >= 400 ? code : null,
  };
}
