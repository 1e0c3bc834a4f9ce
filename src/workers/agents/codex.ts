import path from 'node:path';
import * as z from 'zod';
import { isMirrored } from '../../contract/contract.ts';
import { listSome } from '../../system/text.ts';
import type { Adapter, WorkerEvent } from '../adapter.ts';
import { strictAnswerJsonSchema } from '../answer/schema.ts';
import type { Assignment } from '../assignment.ts';
import { classifyError, isHopeless } from '../failures.ts';
import { listenToJsonLines, loose, looseCount, looseText } from '../json-lines.ts';
import { CODEX_SANDBOX_FLAGS } from '../sandbox.ts';
import { shareOfRun, tokenUsage } from '../usage.ts';
import { hasFlag, option } from './flags.ts';
import { codexHookFlags } from './hook-flags.ts';
import { remark, shownPath } from './wording.ts';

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

interface Turn {
  threadId: string;
  errorsInARow: number;
}

export const codex: Adapter = {
  invoke({ worker, taskType, prompt, cwd, resume, scratchFolder, hooks }) {
    const schemaFile = path.join(scratchFolder, 'answer.schema.json');
    const sandbox = isMirrored(taskType) ? 'read-only' : 'workspace-write';

    // A resumed conversation keeps its old directory but not its sandbox or model, and takes these only before `resume`.
    const args = [
      ...['exec', '--json', '--skip-git-repo-check', '-c', 'approval_policy="never"', '-C', cwd],
      ...(hasFlag(worker.args, ...CODEX_SANDBOX_FLAGS) ? [] : ['-s', sandbox]),
      ...option('-m', worker.model),
      ...codexHookFlags(hooks),
      ...worker.args,
      ...['--output-schema', schemaFile],
      ...option('resume', resume?.sessionId),
      '-',
    ];
    return { args, input: prompt, files: { [schemaFile]: JSON.stringify(strictAnswerJsonSchema(taskType)) } };
  },

  listen(assignment, emit) {
    const turn: Turn = { threadId: '', errorsInARow: 0 };

    return listenToJsonLines(assignment.worker, emit, Event, (event) => {
      if (event.type === 'thread.started') turn.threadId = event.thread_id;
      if (event.type.startsWith('item.') && turn.errorsInARow > 0) emit({ type: 'continued' });
      turn.errorsInARow = event.type === 'error' ? turn.errorsInARow + 1 : 0;

      translate(event, turn, assignment).forEach(emit);
    });
  },
};

function translate(event: z.infer<typeof Event>, turn: Turn, { worker, cwd, resume }: Assignment): WorkerEvent[] {
  switch (event.type) {
    case 'thread.started':
      return [{ type: 'session', id: event.thread_id }];
    case 'item.started':
    case 'item.completed':
      return translateItem(event.item, event.type === 'item.started', cwd);
    case 'error': {
      // Mostly a mere warning, such as a reconnect.
      const activity: WorkerEvent = { type: 'activity', text: event.message };
      const failure = classifyError(worker, { message: event.message });
      return isHopeless(failure, turn.errorsInARow) ? [activity, { type: 'failure', failure }] : [activity];
    }
    case 'turn.failed':
      return [{ type: 'failure', failure: classifyError(worker, { message: event.error?.message ?? '' }) }];
    case 'turn.completed': {
      const conversation = tokenUsage({
        input: event.usage?.input_tokens ?? null,
        cachedInput: event.usage?.cached_input_tokens ?? null,
        output: event.usage?.output_tokens ?? null,
        costUsd: null,
      });
      const usage = shareOfRun(conversation, turn.threadId, resume);
      return [{ type: 'usage', usage }, { type: 'finished' }];
    }
  }
}

function translateItem(item: z.infer<typeof Item>, isStart: boolean, cwd: string): WorkerEvent[] {
  // A message that more work follows was a progress note, even if it has the shape of an answer.
  const working = (text: string, action?: { edits: string[] } | { command: string }): WorkerEvent[] => [
    { type: 'activity', text, ...action },
    { type: 'answer', output: '' },
  ];

  switch (item.type) {
    case 'agent_message':
      return [
        { type: 'activity', text: remark(item.text) },
        { type: 'answer', output: item.text },
      ];
    case 'reasoning':
      return [{ type: 'activity', text: 'Thinking' }];
    case 'file_change': {
      const edits = item.changes.map((change) => change.path);
      return working(`Editing ${listSome(edits.map((file) => shownPath(cwd, file)))}`, { edits });
    }
    case 'command_execution':
      return isStart ? working(`Running ${withoutShell(item.command)}`, { command: item.command }) : [];
    case 'mcp_tool_call':
      return isStart ? working(`Using ${item.tool}`) : [];
    case 'web_search':
      return isStart ? working('Searching the web') : [];
  }
}

function withoutShell(command: string): string {
  return /^\S*sh -l?c (["']?)(.*)\1$/s.exec(command)?.[2] ?? command;
}
