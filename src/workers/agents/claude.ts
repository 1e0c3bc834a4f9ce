import * as z from 'zod';
import type { Access } from '../../contract/contract.ts';
import type { Adapter, Assignment, Emit, WorkerEvent } from '../adapter.ts';
import { answerJsonSchema } from '../answer/schema.ts';
import { hasFlag, option } from '../command-line.ts';
import { classifyError, isRetryUseless } from '../failures.ts';
import { listenToJsonLines, loose, looseCount, looseRecord, looseText } from '../json-lines.ts';
import { toTimestamp } from '../reset-time.ts';
import { addUsage, increase, sumKnown, tokenUsage } from '../usage.ts';
import type { TokenUsage } from '../worker.ts';
import { messageActivity, toolActivity } from './messages.ts';

const ANSWER_TOOL = 'StructuredOutput';

const ModelUsage = z.object({
  inputTokens: z.number(),
  cacheReadInputTokens: looseCount,
  cacheCreationInputTokens: looseCount,
  outputTokens: z.number(),
  costUSD: looseCount,
});

const Usage = z.object({
  input_tokens: looseCount,
  cache_read_input_tokens: looseCount,
  cache_creation_input_tokens: looseCount,
  output_tokens: looseCount,
});

const Block = z.object({ type: looseText, text: looseText, name: looseText, input: looseRecord });

const ResultEvent = z.object({
  type: z.literal('result'),
  subtype: looseText,
  session_id: looseText,
  is_error: z.boolean().catch(false),
  result: looseText,
  errors: z.array(z.string()).catch([]),
  api_error_status: looseCount,
  structured_output: loose(z.record(z.string(), z.unknown())),
  permission_denials: z.array(z.object({ tool_name: looseText })).catch([]),
  model_usage_since_last_result: z.record(z.string(), ModelUsage).catch({}),
  total_cost_usd: looseCount,
  usage: loose(Usage),
});

const SystemEvent = z.object({
  type: z.literal('system'),
  subtype: looseText,
  session_id: looseText,
  attempt: looseCount,
  error_status: looseCount,
  error: looseText,
});

const AssistantEvent = z.object({
  type: z.literal('assistant'),
  /** Set when the message is Claude Code's own report of a failed request, and not from the model. */
  error: looseText,
  message: z.object({ content: z.array(Block) }),
});

const RateLimit = z.object({ status: looseText, resetsAt: looseCount });
const RateLimitEvent = z.object({ type: z.literal('rate_limit_event'), rate_limit_info: RateLimit });

const Event = z.discriminatedUnion('type', [SystemEvent, ResultEvent, AssistantEvent, RateLimitEvent]);

export const claude: Adapter = {
  invoke({ worker, taskType, access, prompt, resume, hooks }) {
    const args = [
      ...['-p', '--output-format', 'stream-json', '--verbose'],
      ...permissions(access, worker.args),
      ...option('--model', worker.model),
      ...option('--resume', resume?.sessionId),
      ...['--json-schema', JSON.stringify(answerJsonSchema(taskType))],
      ...option('--settings', hooks && JSON.stringify({ hooks })),
      ...worker.args,
    ];
    return { args, input: prompt };
  },

  listen: (assignment, emit) => listenToJsonLines(assignment.worker, emit, Event, eventReader(assignment, emit)),
};

/** Bypassing permissions is refused for root, so the tools that are needed are allowed by name instead. */
function permissions(access: Access, ownArgs: string[]): string[] {
  const mode = (name: string) =>
    hasFlag(ownArgs, '--permission-mode', '--dangerously-skip-permissions') ? [] : ['--permission-mode', name];

  if (access === 'read-only') return [...mode('dontAsk'), '--tools', 'Read,Grep,Glob'];
  const forbidden = access === 'no-edits' ? ['--disallowedTools', 'Edit,Write,NotebookEdit'] : [];
  return [...mode('acceptEdits'), '--allowedTools', 'Bash', ...forbidden];
}

function eventReader({ worker, cwd, resume }: Assignment, emit: Emit): (event: z.infer<typeof Event>) => void {
  // These are remembered to interpret the final event. `draft` is the last answer that it tried to give, valid or not.
  let draft: object | null = null;
  let errorKind = '';
  let resetAt: string | null = null;

  function takeSystem(event: z.infer<typeof SystemEvent>): void {
    if (event.subtype === 'init') emit({ type: 'session', id: event.session_id });
    if (event.subtype !== 'api_retry') return;

    const message = event.error_status ? `${event.error} (HTTP ${event.error_status})` : event.error;
    emit({ type: 'activity', text: `Retrying after ${message}` });

    const failure = classifyError(worker, { message, httpStatus: event.error_status });
    if (isRetryUseless(failure, event.attempt ?? 0)) emit({ type: 'failure', failure });
  }

  function takeMessage({ error, message }: z.infer<typeof AssistantEvent>) {
    errorKind = error;
    for (const block of message.content) {
      if (block.type === 'tool_use') draft = block.name === ANSWER_TOOL ? block.input : null;
      emit(activityOf(block, cwd));
    }
    if (!error) return emit({ type: 'continued' });

    const said = `${message.content.map(({ text }) => text).join(' ')} (${error})`;
    const failure = classifyError(worker, { message: said, resetAt });
    if (isRetryUseless(failure, 1)) emit({ type: 'failure', failure });
  }

  function takeResult(result: z.infer<typeof ResultEvent>) {
    emit({ type: 'usage', usage: usageOf(result, resume) });
    emit({ type: 'denied', tools: result.permission_denials.map((denial) => denial.tool_name) });

    // The work may be good and only the answer malformed, which is for agentctl to judge.
    const gaveUpOnSchema = result.subtype === 'error_max_structured_output_retries';
    if (result.is_error && !gaveUpOnSchema) {
      const said = result.errors.join(' ') || result.result || result.subtype;
      const message = errorKind ? `${said} (${errorKind})` : said;
      const failure = classifyError(worker, { message, httpStatus: result.api_error_status, resetAt });
      return emit({ type: 'failure', failure });
    }

    const fallback = result.result.includes('{') ? result.result : (draft ?? result.result);
    emit({ type: 'session', id: result.session_id });
    emit({ type: 'answer', output: result.structured_output ?? fallback });
    emit({ type: 'finished', exitsWithError: gaveUpOnSchema });
  }

  return (event) => {
    if (event.type === 'system') return takeSystem(event);
    if (event.type === 'assistant') return takeMessage(event);
    if (event.type === 'result') return takeResult(event);

    const { status, resetsAt } = event.rate_limit_info;
    resetAt = status === 'rejected' && resetsAt ? toTimestamp(resetsAt * 1000) : null;
  };
}

function activityOf({ type, text, name, input }: z.infer<typeof Block>, cwd: string): WorkerEvent {
  if (type === 'text') return { type: 'activity', text: messageActivity(text) };
  if (type !== 'tool_use') return { type: 'activity', text: 'Thinking' };
  return name === ANSWER_TOOL ? { type: 'activity', text: 'Answering' } : toolActivity(name, input, cwd);
}

/** Prefers the counts by model, which are complete: `usage` can leave out a reply, and the cost is the whole conversation's. */
function usageOf(result: z.infer<typeof ResultEvent>, resume: Assignment['resume']): TokenUsage {
  const byModel = Object.values(result.model_usage_since_last_result).map(usageOfModel);
  if (byModel.length > 0) return byModel.reduce(addUsage);

  const { usage, total_cost_usd: cost } = result;
  return tokenUsage({
    input: sumKnown(usage?.input_tokens, usage?.cache_read_input_tokens, usage?.cache_creation_input_tokens),
    cachedInput: usage?.cache_read_input_tokens,
    output: usage?.output_tokens,
    costUsd: increase(cost, resume ? (resume.usageSoFar?.costUsd ?? null) : 0),
  });
}

function usageOfModel(model: z.infer<typeof ModelUsage>): TokenUsage {
  return tokenUsage({
    input: sumKnown(model.inputTokens, model.cacheReadInputTokens, model.cacheCreationInputTokens),
    cachedInput: model.cacheReadInputTokens,
    output: model.outputTokens,
    costUsd: sumKnown(model.costUSD),
  });
}
