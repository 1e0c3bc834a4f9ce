import path from 'node:path';
import * as z from 'zod';
import { sha256 } from '../../system/hash.ts';
import { listSome } from '../../system/text.ts';
import type { Adapter, Emit } from '../adapter.ts';
import { strictAnswerJsonSchema } from '../answer/schema.ts';
import { CODEX_SANDBOX_FLAGS, hasFlag, option, withoutFlags } from '../command-line.ts';
import { classifyError, isRetryUseless } from '../failures.ts';
import type { HookGroup, HookSettings } from '../hook-settings.ts';
import { listenToJsonLines, loose, looseCount, looseText } from '../json-lines.ts';
import { tokenUsage, usageOfThisRun } from '../usage.ts';
import { messageActivity, shownPath } from './messages.ts';

const Item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: looseText }),
  z.object({ type: z.literal('reasoning') }),
  z.object({ type: z.literal('command_execution'), command: looseText }),
  z.object({ type: z.literal('file_change'), changes: z.array(z.object({ path: looseText })).catch([]) }),
  z.object({ type: z.literal('mcp_tool_call'), tool: looseText }),
  z.object({ type: z.literal('web_search') }),
]);

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: looseText }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item: Item }),
  z.object({
    type: z.literal('turn.completed'),
    usage: loose(z.object({ input_tokens: looseCount, cached_input_tokens: looseCount, output_tokens: looseCount })),
  }),
  z.object({ type: z.literal('turn.failed'), error: loose(z.object({ message: looseText })) }),
  z.object({ type: z.literal('error'), message: looseText }),
]);

export const codex: Adapter = {
  invoke({ worker, taskType, access, prompt, cwd, resume, scratchFolder, hooks, isSandboxed }) {
    const schemaFile = path.join(scratchFolder, 'answer.schema.json');
    // codex's own sandbox cannot start inside agentctl's as root or on macOS, and every command would then fail.
    const sandbox = isSandboxed ? 'danger-full-access' : access === 'read-only' ? 'read-only' : 'workspace-write';
    const isReplaced = isSandboxed && !worker.args.some((word) => word.endsWith('read-only'));
    const ownArgs = isReplaced ? withoutFlags(worker.args, CODEX_SANDBOX_FLAGS) : worker.args;

    // A resumed conversation keeps its old directory but not its sandbox or model, and takes these only before `resume`.
    const args = [
      ...['exec', '--json', '--skip-git-repo-check', '-c', 'approval_policy="never"', '-C', cwd],
      ...(hasFlag(ownArgs, ...CODEX_SANDBOX_FLAGS) ? [] : ['-s', sandbox]),
      ...option('-m', worker.model),
      ...hookFlags(hooks),
      ...ownArgs,
      ...['--output-schema', schemaFile],
      ...option('resume', resume?.sessionId),
      '-',
    ];
    return { args, input: prompt, files: { [schemaFile]: JSON.stringify(strictAnswerJsonSchema(taskType)) } };
  },

  listen({ worker, cwd, resume }, emit) {
    let threadId = '';
    let errorsInARow = 0;

    return listenToJsonLines(worker, emit, Event, (event) => {
      if (event.type.startsWith('item.') && errorsInARow > 0) emit({ type: 'continued' });
      errorsInARow = event.type === 'error' ? errorsInARow + 1 : 0;

      switch (event.type) {
        case 'thread.started':
          threadId = event.thread_id;
          return emit({ type: 'session', id: threadId });
        case 'item.started':
        case 'item.completed':
          return takeItem(event.item, event.type === 'item.started', cwd, emit);
        case 'error': {
          // Usually only a warning, such as a reconnect.
          emit({ type: 'activity', text: event.message });
          const failure = classifyError(worker, { message: event.message });
          if (isRetryUseless(failure, errorsInARow)) emit({ type: 'failure', failure });
          return;
        }
        case 'turn.failed':
          return emit({ type: 'failure', failure: classifyError(worker, { message: event.error?.message ?? '' }) });
        case 'turn.completed': {
          const { input_tokens: input, cached_input_tokens: cachedInput, output_tokens: output } = event.usage ?? {};
          // codex counts the whole conversation.
          emit({ type: 'usage', usage: usageOfThisRun(tokenUsage({ input, cachedInput, output }), threadId, resume) });
          return emit({ type: 'finished' });
        }
      }
    });
  },
};

function takeItem(item: z.infer<typeof Item>, isStart: boolean, cwd: string, emit: Emit) {
  // If more work follows a message, that message was no answer, even if it looked like one.
  const working = (text: string, action?: { edits: string[] } | { command: string }) => {
    emit({ type: 'activity', text, ...action });
    emit({ type: 'answer', output: '' });
  };

  if (item.type === 'agent_message') {
    emit({ type: 'activity', text: messageActivity(item.text) });
    return emit({ type: 'answer', output: item.text });
  }
  if (item.type === 'reasoning') return emit({ type: 'activity', text: 'Thinking' });
  if (item.type === 'file_change') {
    const edits = item.changes.map((change) => change.path);
    return working(`Editing ${listSome(edits.map((file) => shownPath(cwd, file)))}`, { edits });
  }

  if (!isStart) return;
  if (item.type === 'command_execution') working(`Running ${withoutShell(item.command)}`, { command: item.command });
  else working(item.type === 'mcp_tool_call' ? `Using ${item.tool}` : 'Searching the web');
}

function withoutShell(command: string): string {
  return /^\S*sh -l?c (["']?)(.*)\1$/s.exec(command)?.[2] ?? command;
}

/**
 * codex runs a hook only if it is trusted. Its flag that bypasses trust would also run the repository's own hooks, which
 * the user may never have seen. So exactly these are trusted, by the hashes that codex would save, for this call alone.
 */
function hookFlags(hooks: HookSettings | undefined): string[] {
  if (hooks === undefined) return [];

  const source = process.platform === 'win32' ? 'C:\\<session-flags>\\config.toml' : '/<session-flags>/config.toml';
  const trust = Object.entries(hooks).flatMap(([event, groups]) => {
    const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return groups.map((group, index) => [`${source}:${name}:${index}:0`, { trusted_hash: trustHash(name, group) }]);
  });

  const settings = { ...hooks, state: Object.fromEntries(trust) };
  return Object.entries(settings).flatMap(([key, value]) => ['-c', `hooks.${key}=${inlineToml(value)}`]);
}

/** codex hashes a hook as JSON with its keys in alphabetical order. */
function trustHash(event: string, { matcher, hooks }: HookGroup): string {
  const handlers = hooks.map(({ command, timeout, type }) => ({ async: false, command, timeout, type }));
  return `sha256:${sha256(JSON.stringify({ event_name: event, hooks: handlers, matcher }))}`;
}

/** TOML libraries write documents, and `-c` takes one inline value. */
function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);

  const pairs = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`);
  return `{${pairs.join(',')}}`;
}
