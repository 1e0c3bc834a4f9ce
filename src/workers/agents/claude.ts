import * as z from 'zod';
import { isMirrored, isReadOnly, type TaskType } from '../../contract/contract.ts';
import type { Adapter, Emit, WorkerEvent } from '../adapter.ts';
import { answerJsonSchema } from '../answer/schema.ts';
import type { Assignment } from '../assignment.ts';
import { classifyError, isHopeless } from '../failures.ts';
import { listenToJsonLines, loose, looseCount, looseRecord, looseText } from '../json-lines.ts';
import { toTimestamp } from '../reset-time.ts';
import { ClaudeUsage, usageOf } from './claude-usage.ts';
import { hasFlag, option } from './flags.ts';
import { claudeHookFlags } from './hook-flags.ts';
import { remark, toolActivity } from './wording.ts';

const ANSWER_TOOL = 'StructuredOutput';

const Block = z.object({ type: looseText, text: looseText, name: looseText, input: looseRecord });

const Result = z.object({
  type: z.literal('result'),
  subtype: looseText,
  session_id: looseText,
  is_error: z.boolean().catch(false),
  result: looseText,
  errors: z.array(z.string()).catch([]),
  api_error_status: looseCount,
  structured_output: loose(z.record(z.string(), z.unknown())),
  permission_denials: z.array(z.object({ tool_name: looseText })).catch([]),
  ...ClaudeUsage.shape,
});

const System = z.object({
  type: z.literal('system'),
  subtype: looseText,
  session_id: looseText,
  attempt: looseCount,
  error_status: looseCount,
  error: looseText,
});

const Assistant = z.object({
  type: z.literal('assistant'),
  /** Set when the message is Claude Code's own account of a failed request, not the model's. */
  error: looseText,
  message: z.object({ content: z.array(Block) }),
});

const Event = z.discriminatedUnion('type', [
  System,
  Result,
  Assistant,
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: looseText, resetsAt: looseCount }),
  }),
]);

/** What earlier events add to the final one. */
interface Turn {
  /** The last answer that it tried to give, valid or not. */
  draft: object | null;
  errorKind: string;
  resetAt: string | null;
}

export const claude: Adapter = {
  invoke({ worker, taskType, prompt, resume, hooks }) {
    const args = [
      ...['-p', '--output-format', 'stream-json', '--verbose'],
      ...permissions(taskType, worker.args),
      ...option('--model', worker.model),
      ...option('--resume', resume?.sessionId),
      ...['--json-schema', JSON.stringify(answerJsonSchema(taskType))],
      ...claudeHookFlags(hooks),
      ...worker.args,
    ];
    return { args, input: prompt };
  },

  listen(assignment, emit) {
    const turn: Turn = { draft: null, errorKind: '', resetAt: null };

    return listenToJsonLines(assignment.worker, emit, Event, (event) => {
      if (event.type === 'system') takeSystem(event, assignment, emit);
      else if (event.type === 'result') takeResult(event, turn, assignment, emit);
      else if (event.type === 'rate_limit_event') {
        const { status, resetsAt } = event.rate_limit_info;
        turn.resetAt = status === 'rejected' && resetsAt ? toTimestamp(resetsAt * 1000) : null;
      } else takeMessage(event, turn, assignment, emit);
    });
  },
};

/** Bypassing permissions is refused for root, so the tools that are needed are allowed by name instead. */
function permissions(taskType: TaskType, ownArgs: string[]): string[] {
  const mode = (name: string) =>
    hasFlag(ownArgs, '--permission-mode', '--dangerously-skip-permissions') ? [] : ['--permission-mode', name];

  if (isMirrored(taskType)) return [...mode('dontAsk'), '--tools', 'Read,Grep,Glob'];
  const forbidden = isReadOnly(taskType) ? ['--disallowedTools', 'Edit,Write,NotebookEdit'] : [];
  return [...mode('acceptEdits'), '--allowedTools', 'Bash', ...forbidden];
}

function takeSystem(event: z.infer<typeof System>, { worker }: Assignment, emit: Emit): void {
  if (event.subtype === 'init') emit({ type: 'session', id: event.session_id });
  if (event.subtype !== 'api_retry') return;

  const message = event.error_status ? `${event.error} (HTTP ${event.error_status})` : event.error;
  emit({ type: 'activity', text: `Retrying after ${message}` });

  const failure = classifyError(worker, { message, httpStatus: event.error_status });
  if (isHopeless(failure, event.attempt ?? 0)) emit({ type: 'failure', failure });
}

function takeMessage({ error, message }: z.infer<typeof Assistant>, turn: Turn, given: Assignment, emit: Emit): void {
  turn.errorKind = error;
  for (const block of message.content) {
    if (block.type === 'tool_use') turn.draft = block.name === ANSWER_TOOL ? block.input : null;
    emit(activityOf(block, given.cwd));
  }

  const said = `${message.content.map(({ text }) => text).join(' ')} (${error})`;
  const failure = error ? classifyError(given.worker, { message: said, resetAt: turn.resetAt }) : null;
  if (failure === null) emit({ type: 'continued' });
  else if (isHopeless(failure, 1)) emit({ type: 'failure', failure });
}

function takeResult(result: z.infer<typeof Result>, turn: Turn, assignment: Assignment, emit: Emit): void {
  emit({ type: 'usage', usage: usageOf(result, assignment.resume) });
  emit({ type: 'denied', tools: result.permission_denials.map((denial) => denial.tool_name) });

  // The work may be good and only the answer malformed, which is for agentctl to judge.
  const gaveUpOnSchema = result.subtype === 'error_max_structured_output_retries';
  if (result.is_error && !gaveUpOnSchema) {
    const said = result.errors.join(' ') || result.result || result.subtype;
    const message = turn.errorKind ? `${said} (${turn.errorKind})` : said;
    const error = { message, httpStatus: result.api_error_status, resetAt: turn.resetAt };
    emit({ type: 'failure', failure: classifyError(assignment.worker, error) });
    return;
  }

  const draft = result.result.includes('{') ? null : turn.draft;
  emit({ type: 'session', id: result.session_id });
  emit({ type: 'answer', output: result.structured_output ?? draft ?? result.result });
  emit({ type: 'finished', exitsWithError: gaveUpOnSchema });
}

function activityOf({ type, text, name, input }: z.infer<typeof Block>, cwd: string): WorkerEvent {
  if (type === 'text') return { type: 'activity', text: remark(text) };
  if (type !== 'tool_use') return { type: 'activity', text: 'Thinking' };
  return name === ANSWER_TOOL ? { type: 'activity', text: 'Answering' } : toolActivity(name, input, cwd);
}
