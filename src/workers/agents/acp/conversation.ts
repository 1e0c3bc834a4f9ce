import { Readable } from 'node:stream';
import { type AnyMessage, type ClientContext, client, RequestError } from '@agentclientprotocol/sdk';
import type { Emit } from '../../adapter.ts';
import type { Assignment } from '../../assignment.ts';
import { type AgentError, classifyError, setupFailure } from '../../failures.ts';
import { shareOfRun } from '../../usage.ts';
import { UNKNOWN_USAGE } from '../../worker.ts';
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
    if (error instanceof SetupError) emit({ type: 'failure', failure: setupFailure(assignment.worker, error.message) });
    else if (error instanceof RequestError) {
      emit({ type: 'failure', failure: classifyError(assignment.worker, agentErrorOf(error)) });
    } else if (!connection.signal.aborted) throw error;
  } finally {
    connection.close();
  }
}

async function takeTurn(agent: ClientContext, { assignment, emit, updates, stop }: Context): Promise<void> {
  const { worker, prompt, resume } = assignment;
  const { sessionId, agentName } = await openSession(agent, assignment, updates, emit);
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

/** Gemini gives the HTTP status as the error's code. */
function agentErrorOf({ code, message, data }: RequestError): AgentError {
  return {
    message: data === undefined ? message : `${message} ${JSON.stringify(data)}`,
    httpStatus: code === AUTH_REQUIRED ? 401 : code >= 400 ? code : null,
  };
}
