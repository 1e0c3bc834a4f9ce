import * as z from 'zod';
import { realPath } from '../../system/paths.ts';
import type { Adapter, Assignment } from '../adapter.ts';
import { hasFlag, option, workerEnvironment } from '../command-line.ts';
import { classifyError } from '../failures.ts';
import { listenToJsonLines, loose, looseCount, looseRecord, looseText, parseJson } from '../json-lines.ts';
import { resetTimeIn } from '../reset-time.ts';
import { addUsage, sumKnown, tokenUsage } from '../usage.ts';
import { type TokenUsage, UNKNOWN_USAGE, type Worker, type WorkerFailure } from '../worker.ts';
import { FinalMessage, toolActivity } from './messages.ts';

const REFUSAL = /^The user (?:rejected permission|has specified a rule)/;

const Cache = z.object({ read: looseCount, write: looseCount });
const Tokens = z.object({ input: looseCount, output: looseCount, reasoning: looseCount, cache: loose(Cache) });
const Step = z.object({ reason: looseText, cost: looseCount, tokens: loose(Tokens) });
const ErrorData = z.object({ message: looseText, statusCode: looseCount, responseHeaders: looseRecord });
const ErrorFields = z.object({ name: looseText, data: loose(ErrorData) });
const Tool = z.object({ tool: looseText, state: z.object({ input: looseRecord, error: looseText }) });

const Event = z
  .discriminatedUnion('type', [
    z.object({ type: z.literal('step_start') }),
    z.object({ type: z.literal('text'), part: z.object({ text: looseText }) }),
    z.object({ type: z.literal('tool_use'), part: Tool }),
    z.object({ type: z.literal('step_finish'), part: Step }),
    z.object({ type: z.literal('error'), error: ErrorFields }),
  ])
  .and(z.object({ sessionID: looseText }));

const Sessions = z.array(z.object({ id: looseText, directory: looseText }));

export const opencode: Adapter = {
  invoke(assignment) {
    const { worker, access, prompt, cwd, resume } = assignment;
    const args = [
      ...['run', '--format', 'json', '--pure', '--dir', cwd],
      ...(access === 'read-only' ? [] : ['--auto']),
      // Without a title it spends a model call on making one up.
      ...(resume || hasFlag(worker.args, '--title') ? [] : ['--title', 'agentctl']),
      ...option('-m', worker.model),
      ...option('--session', resume?.sessionId),
      ...worker.args,
    ];
    const env = access === 'write' ? undefined : { OPENCODE_PERMISSION: permissionRules(assignment) };
    return { args, input: prompt, env };
  },

  /** If opencode is told to resume a session of another directory, it prints nothing, calls the model and never ends. */
  async canResume(sessionId, { cwd }, ask) {
    const listing = await ask(['session', 'list', '--format', 'json', '--pure', '--max-count', '1000']);
    const sessions = parseJson(listing ?? '', Sessions) ?? [];
    return sessions.some(({ id, directory }) => id === sessionId && realPath(directory) === realPath(cwd));
  },

  listen({ worker, cwd }, emit) {
    const message = new FinalMessage(emit);
    const denied = new Set<string>();
    let usage = UNKNOWN_USAGE;
    let isMidStep = false;
    let hasDelegated = false;
    let wasLastToolDenied = false;

    const events = listenToJsonLines(worker, emit, Event, (event) => {
      emit({ type: 'session', id: event.sessionID });

      switch (event.type) {
        case 'step_start':
          isMidStep = true;
          wasLastToolDenied = false;
          message.discard();
          return emit({ type: 'continued' });
        case 'text':
          message.discard();
          return message.add(event.part.text);
        case 'tool_use': {
          const { tool, state } = event.part;
          hasDelegated ||= tool === 'task';
          wasLastToolDenied ||= REFUSAL.test(state.error);
          if (REFUSAL.test(state.error)) emit({ type: 'denied', tools: [...denied.add(tool)] });
          return emit(toolActivity(tool, state.input, cwd));
        }
        case 'step_finish':
          isMidStep = false;
          usage = addUsage(usage, usageOf(event.part));
          emit({ type: 'usage', usage });
          // opencode has no final event: a step that asks for no tool is the last.
          if (['tool-calls', 'unknown'].includes(event.part.reason)) return;
          message.deliver();
          return emit({ type: 'finished' });
        case 'error':
          // opencode shortens a conversation that has grown too long, and goes on.
          if (event.error.name === 'ContextOverflowError') return emit({ type: 'activity', text: 'Compacting' });
          wasLastToolDenied = false;
          return emit({ type: 'failure', failure: failureOf(event.error, worker) });
      }
    });

    return {
      write: events.write,
      end(exit) {
        events.end(exit);
        // A step's tokens are reported only after its tools have run, and a subagent's never.
        const wasCutShort = isMidStep || (exit.stoppedBy !== null && exit.stoppedBy !== 'request');
        if (wasCutShort || hasDelegated) emit({ type: 'usage', usage: UNKNOWN_USAGE });
        // A rejected permission ends its turn on the spot.
        if (wasLastToolDenied && exit.exitCode === 0) emit({ type: 'finished' });
      },
    };
  },
};

/** The user's own rules, and ours after them: the last that matches decides. */
function permissionRules({ worker, env, cwd, access }: Assignment): string {
  const denied = access === 'read-only' ? ['edit', 'bash', 'external_directory'] : ['edit'];
  const own = parseJson(workerEnvironment(worker, env, cwd).OPENCODE_PERMISSION ?? '', looseRecord) ?? {};

  const kept = Object.entries(own).filter(([name]) => !denied.includes(name));
  return JSON.stringify(Object.fromEntries([...kept, ...denied.map((name) => [name, 'deny'])]));
}

function usageOf({ tokens, cost }: z.infer<typeof Step>): TokenUsage {
  return tokenUsage({
    input: sumKnown(tokens?.input, tokens?.cache?.read, tokens?.cache?.write),
    cachedInput: tokens?.cache?.read,
    output: sumKnown(tokens?.output, tokens?.reasoning),
    // opencode reports 0 for a model whose price it does not know.
    costUsd: cost || null,
  });
}

function failureOf({ name, data }: z.infer<typeof ErrorFields>, worker: Worker): WorkerFailure {
  const seconds = data?.responseHeaders['retry-after'];
  return classifyError(worker, {
    message: data?.message || name,
    httpStatus: name === 'ProviderAuthError' ? 401 : (data?.statusCode ?? null),
    resetAt: typeof seconds === 'string' ? resetTimeIn(`retry after ${seconds}s`, new Date()) : null,
  });
}
