import path from 'node:path';
import { Readable } from 'node:stream';
import {
  type AnyMessage,
  type ClientContext,
  client,
  type PermissionOption,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionOutcome,
  type SessionConfigOption,
} from '@agentclientprotocol/sdk';
import { sleep } from '../../../system/clock.ts';
import { messageOf } from '../../../system/errors.ts';
import { isWithin, realPath, relativePath } from '../../../system/paths.ts';
import { oneLine } from '../../../system/text.ts';
import type { Emit } from '../../adapter.ts';
import type { Assignment } from '../../assignment.ts';
import { type AgentError, classifyError, crashFailure, setupFailure } from '../../failures.ts';
import { tokenUsage, usageOfThisRun } from '../../usage.ts';
import type { Worker, WorkerFailure } from '../../worker.ts';
import { type ToolCall, tokensOf, type Updates } from './updates.ts';

const AUTH_REQUIRED = -32000;

/** History should all come before the answer to `session/load`, but some agents send it afterwards. */
const REPLAY_PAUSE_MS = 200;

const READING_KINDS = ['read', 'search', 'think', 'fetch'];

/** The agent cannot do what this run needs. */
class SetupError extends Error {}

interface Streams {
  received: Readable;
  send(message: AnyMessage): void;
}

interface Conversation {
  assignment: Assignment;
  emit: Emit;
  updates: Updates;
  /** Filled in once the agent has said who it is. */
  peer: { name: string };
  stop: AbortSignal;
}

/** Runs one turn. If the agent exits in the middle, no failure is emitted here: its exit code says what happened. */
export async function runConversation({ received, send }: Streams, conversation: Conversation): Promise<void> {
  const { assignment, emit, updates, stop } = conversation;
  const denied = new Set<string>();

  const app = client({ name: 'agentctl' }).onRequest('session/request_permission', ({ params }) => {
    if (stop.aborted) return { outcome: { outcome: 'cancelled' } };

    const call = updates.toolCall(params.toolCall);
    const allows = isPermitted(call, assignment);
    const outcome = chooseOption(params.options, allows);
    if (!allows || outcome.outcome === 'cancelled') {
      emit({ type: 'denied', tools: [...denied.add(`"${updates.describe(call)}"`)] });
    }
    return { outcome };
  });
  const connection = app.connect({ readable: Readable.toWeb(received), writable: new WritableStream({ write: send }) });

  try {
    await takeTurn(connection.agent, conversation);
  } catch (error) {
    const wentAway = connection.signal.aborted && !(error instanceof RequestError || error instanceof SetupError);
    if (!wentAway) emit({ type: 'failure', failure: failureOf(error, assignment.worker) });
  } finally {
    connection.close();
  }
}

async function takeTurn(agent: ClientContext, { assignment, emit, updates, peer, stop }: Conversation): Promise<void> {
  const { worker, prompt, resume } = assignment;
  const { sessionId, agentName } = await openSession(agent, assignment, updates, emit);
  peer.name = agentName;
  if (stop.aborted) return;

  stop.addEventListener('abort', () => void agent.notify('session/cancel', { sessionId }).catch(() => {}));
  updates.begin();
  const response = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: prompt }] });
  if (stop.aborted) return;

  const tokens = tokensOf(response, agentName, resume !== null, updates.usedTools);
  const { costUsd } = usageOfThisRun(tokenUsage({ costUsd: updates.costUsd || null }), sessionId, resume);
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

/** Initializes the connection, starts or loads the conversation, and sets its model. */
async function openSession(agent: ClientContext, assignment: Assignment, updates: Updates, emit: Emit) {
  const { worker, cwd, resume } = assignment;
  const initialized = await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
  if (initialized.protocolVersion !== PROTOCOL_VERSION) {
    throw new SetupError(`it speaks version ${initialized.protocolVersion} of ACP, and agentctl ${PROTOCOL_VERSION}`);
  }
  if (resume && !initialized.agentCapabilities?.loadSession) throw cannotResume('it cannot load conversations');

  const { sessionId, configOptions } = resume
    ? await loadSession(agent, resume.sessionId, cwd, updates)
    : await agent.request('session/new', { cwd, mcpServers: [] });
  if (typeof sessionId !== 'string') throw new Error('it has no sessionId');
  emit({ type: 'session', id: sessionId });

  if (worker.model) await setModel(agent, sessionId, worker.model, configOptions ?? []);
  return { sessionId, agentName: initialized.agentInfo?.name ?? '' };
}

async function loadSession(agent: ClientContext, sessionId: string, cwd: string, updates: Updates) {
  const loaded = await agent.request('session/load', { sessionId, cwd, mcpServers: [] }).catch((error) => {
    // The protocol has no one error for a conversation that is gone. Any other cause will show again in a new one.
    throw error instanceof RequestError && error.code !== AUTH_REQUIRED ? cannotResume(error.message) : error;
  });

  for (let seen = -1; seen !== updates.count; ) {
    seen = updates.count;
    await sleep(REPLAY_PAUSE_MS);
  }
  return { sessionId, configOptions: loaded?.configOptions };
}

function cannotResume(reason: string): SetupError {
  return new SetupError(`conversation not found (${oneLine(reason)})`);
}

async function setModel(agent: ClientContext, sessionId: string, model: string, options: SessionConfigOption[]) {
  const option = options.find(({ category }) => category === 'model');
  try {
    if (option) await agent.request('session/set_config_option', { sessionId, configId: option.id, value: model });
    // The older way, which Gemini still uses.
    else await agent.request('session/set_model', { sessionId, modelId: model });
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    throw new SetupError(`it does not take the model ${model} (${oneLine(error.message)})`);
  }
}

/** The contract's answer to a permission request. What a command writes cannot be known here, and is judged afterwards. */
function isPermitted({ kind, paths, isWrite }: ToolCall, assignment: Assignment): boolean {
  if (isWrite) return paths.length > 0 && paths.every((file) => isWritable(file, assignment));
  // In another mode the agent might stop asking.
  if (kind === 'switch_mode') return false;
  return READING_KINDS.includes(kind) || assignment.access !== 'read-only';
}

/** An answer holds for this one call. "Always" would also cover later files, and the agent may save it. */
function chooseOption(options: PermissionOption[], allows: boolean): RequestPermissionOutcome {
  const option = options.find(({ kind }) => kind === (allows ? 'allow_once' : 'reject_once'));
  return option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' };
}

function isWritable(file: string, { cwd, mayWrite }: Assignment): boolean {
  const [root, target] = [realPath(cwd), realPath(path.resolve(cwd, file))];
  return isWithin(root, target) && mayWrite(relativePath(root, target));
}
