import path from 'node:path';
import { Readable } from 'node:stream';
import type * as acp from '@agentclientprotocol/sdk';
import { client, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';
import { sleep } from '../../../system/clock.ts';
import { messageOf } from '../../../system/errors.ts';
import { isWithin, realPath, relativePath } from '../../../system/paths.ts';
import { oneLine } from '../../../system/text.ts';
import type { Assignment, Emit } from '../../adapter.ts';
import { classifyError, crashFailure, setupFailure } from '../../failures.ts';
import { tokenUsage, usageOfThisRun } from '../../usage.ts';
import type { Worker, WorkerFailure } from '../../worker.ts';
import { type AcpToolCall, tokensOf, type Updates } from './updates.ts';

const AUTH_REQUIRED = -32000;

/** History should all come before the answer to `session/load`, but some agents send it afterwards. */
const REPLAY_PAUSE_MS = 200;

const READING_KINDS = ['read', 'search', 'think', 'fetch'];

/** The agent cannot do what this run needs. */
class SetupError extends Error {}
const cannotResume = (reason: string) => new SetupError(`conversation not found (${oneLine(reason)})`);

interface Conversation {
  assignment: Assignment;
  emit: Emit;
  updates: Updates;
  received: Readable;
  send(message: acp.AnyMessage): void;
  stop: AbortSignal;
}

/** Runs one turn. If the agent exits in the middle, no failure is emitted here: its exit code says what happened. */
export async function runConversation(conversation: Conversation): Promise<void> {
  const { assignment, emit, updates, received, send, stop } = conversation;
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

async function takeTurn(agent: acp.ClientContext, { assignment, emit, updates, stop }: Conversation): Promise<void> {
  const { worker, prompt, resume } = assignment;
  const sessionId = await openSession(agent, assignment, updates, emit);
  if (stop.aborted) return;

  stop.addEventListener('abort', () => void agent.notify('session/cancel', { sessionId }).catch(() => {}));
  updates.hasBegun = true;
  const response = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: prompt }] });
  if (stop.aborted) return;

  const tokens = tokensOf(response, updates, resume !== null);
  const { costUsd } = usageOfThisRun(tokenUsage({ costUsd: updates.costUsd || null }), sessionId, resume);
  emit({ type: 'usage', usage: { ...tokens, costUsd } });
  updates.message.deliver();

  if (response.stopReason === 'end_turn') return emit({ type: 'finished' });
  emit({ type: 'failure', failure: classifyError(worker, { message: `its turn ended with ${response.stopReason}` }) });
}

function failureOf(error: unknown, worker: Worker): WorkerFailure {
  if (error instanceof SetupError) return setupFailure(worker, error.message);
  if (error instanceof RequestError) {
    const { code, message, data } = error;
    const said = data === undefined ? message : `${message} ${JSON.stringify(data)}`;
    // Gemini gives the HTTP status as the error's code.
    const status = code >= 400 ? code : null;
    return classifyError(worker, { message: said, httpStatus: code === AUTH_REQUIRED ? 401 : status });
  }
  // The SDK does not check the shape of a response.
  return crashFailure(worker, 'gave a response that could not be read', oneLine(messageOf(error)));
}

/** Initializes the connection, starts or loads the conversation, and sets its model. Returns its id. */
async function openSession(agent: acp.ClientContext, assignment: Assignment, updates: Updates, emit: Emit) {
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
  updates.agentName = initialized.agentInfo?.name ?? '';
  return sessionId;
}

async function loadSession(agent: acp.ClientContext, sessionId: string, cwd: string, updates: Updates) {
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

async function setModel(
  agent: acp.ClientContext,
  sessionId: string,
  model: string,
  options: acp.SessionConfigOption[],
) {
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
function isPermitted({ kind, paths, isWrite }: AcpToolCall, assignment: Assignment): boolean {
  if (isWrite) return paths.length > 0 && paths.every((file) => isWritable(file, assignment));
  // In another mode the agent might stop asking.
  if (kind === 'switch_mode') return false;
  return READING_KINDS.includes(kind) || assignment.access !== 'read-only';
}

/** An answer holds for this one call. "Always" would also cover later files, and the agent may save it. */
function chooseOption(options: acp.PermissionOption[], allows: boolean): acp.RequestPermissionOutcome {
  const option = options.find(({ kind }) => kind === (allows ? 'allow_once' : 'reject_once'));
  return option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' };
}

function isWritable(file: string, { cwd, mayWrite }: Assignment): boolean {
  const [root, target] = [realPath(cwd), realPath(path.resolve(cwd, file))];
  return isWithin(root, target) && mayWrite(relativePath(root, target));
}
