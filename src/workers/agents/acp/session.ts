import { type ClientContext, PROTOCOL_VERSION, RequestError, type SessionConfigOption } from '@agentclientprotocol/sdk';
import { sleep } from '../../../system/clock.ts';
import { oneLine } from '../../../system/text.ts';
import type { Emit } from '../../adapter.ts';
import type { Assignment } from '../../assignment.ts';
import type { Updates } from './updates.ts';

export const AUTH_REQUIRED = -32000;

/** History should all come before the answer to `session/load`, but some agents send it afterwards. */
const REPLAY_PAUSE_MS = 200;

/** The agent cannot do what this run needs. */
export class SetupError extends Error {}

/** Greets the agent, starts or loads the conversation, and sets its model. */
export async function openSession(agent: ClientContext, assignment: Assignment, updates: Updates, emit: Emit) {
  const { worker, cwd, resume } = assignment;
  const greeting = await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
  if (greeting.protocolVersion !== PROTOCOL_VERSION) {
    throw new SetupError(`it speaks version ${greeting.protocolVersion} of ACP, and agentctl ${PROTOCOL_VERSION}`);
  }
  if (resume && !greeting.agentCapabilities?.loadSession) throw lost('it cannot load conversations');

  const { sessionId, configOptions } = resume
    ? await loadSession(agent, resume.sessionId, cwd, updates)
    : await agent.request('session/new', { cwd, mcpServers: [] });
  if (typeof sessionId !== 'string') throw new Error('it has no sessionId');
  emit({ type: 'session', id: sessionId });

  if (worker.model) await setModel(agent, sessionId, worker.model, configOptions ?? []);
  return { sessionId, agentName: greeting.agentInfo?.name ?? '' };
}

async function loadSession(agent: ClientContext, sessionId: string, cwd: string, updates: Updates) {
  const loaded = await agent.request('session/load', { sessionId, cwd, mcpServers: [] }).catch((error) => {
    // The protocol has no one error for a conversation that is gone. Any other cause will show again in a new one.
    throw error instanceof RequestError && error.code !== AUTH_REQUIRED ? lost(error.message) : error;
  });

  for (let seen = -1; seen !== updates.count; ) {
    seen = updates.count;
    await sleep(REPLAY_PAUSE_MS);
  }
  return { sessionId, configOptions: loaded?.configOptions };
}

function lost(reason: string): SetupError {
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
