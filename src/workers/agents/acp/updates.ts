import * as z from 'zod';
import { unique } from '../../../system/collections.ts';
import type { Emit } from '../../adapter.ts';
import { loose, looseCount, looseRecord, looseText } from '../../json-lines.ts';
import { tokenUsage } from '../../usage.ts';
import { type TokenUsage, UNKNOWN_USAGE } from '../../worker.ts';
import { FinalMessage, shownPath } from '../messages.ts';

const MOST_CALLS_KEPT = 1000;
const VERBS: Partial<Record<string, string>> = { execute: 'Running', read: 'Reading', edit: 'Editing' };
const WRITING_KINDS = ['edit', 'delete', 'move'];

const PathList = z.array(z.object({ path: looseText })).catch([]);

const CallFields = z.object({
  toolCallId: looseText,
  kind: looseText,
  title: looseText,
  locations: PathList,
  /** Among the kinds of content, only a diff has a path. */
  content: PathList,
  rawInput: looseRecord,
});

const TextContent = z.object({ text: looseText });
const Cost = z.object({ amount: looseCount, currency: z.literal('USD') });

const Notification = z.object({
  update: z.discriminatedUnion('sessionUpdate', [
    z.object({ sessionUpdate: z.literal('agent_message_chunk'), messageId: looseText, content: TextContent }),
    z.object({ sessionUpdate: z.literal(['agent_thought_chunk', 'user_message_chunk']) }),
    CallFields.extend({ sessionUpdate: z.literal(['tool_call', 'tool_call_update']) }),
    z.object({ sessionUpdate: z.literal('usage_update'), cost: loose(Cost) }),
  ]),
});

/** What the agent has reported about one tool call so far. */
export interface AcpToolCall {
  kind: string;
  title: string;
  paths: string[];
  hasDiff: boolean;
  /** It writes, moves or deletes its `paths`. */
  isWrite: boolean;
}

/** What an agent reports while it works. Until `hasBegun`, that is a loaded conversation's history, and does not count. */
export class Updates {
  readonly message: FinalMessage;
  /** Filled in once the agent has said who it is. */
  agentName = '';
  hasBegun = false;
  /** How many updates have come, history included. */
  count = 0;
  /** The cost of the whole conversation. */
  costUsd: number | null = null;

  readonly #cwd: string;
  readonly #emit: Emit;
  readonly #calls = new Map<string, AcpToolCall>();
  #messageId = '';

  constructor(cwd: string, emit: Emit) {
    this.message = new FinalMessage(emit);
    this.#cwd = cwd;
    this.#emit = emit;
  }

  get usedTools(): boolean {
    return this.#calls.size > 0;
  }

  take(params: unknown) {
    this.count++;
    const update = this.hasBegun ? Notification.safeParse(params).data?.update : undefined;

    switch (update?.sessionUpdate) {
      case 'agent_message_chunk':
        if (update.messageId !== this.#messageId) this.message.discard();
        this.#messageId = update.messageId;
        return this.message.add(update.content.text);
      case 'user_message_chunk':
        return this.message.discard();
      case 'agent_thought_chunk':
        return this.#emit({ type: 'activity', text: 'Thinking' });
      case 'tool_call':
      case 'tool_call_update':
        return this.toolCall(update);
      case 'usage_update':
        this.costUsd = update.cost?.amount ?? this.costUsd;
    }
  }

  /** Adds to what is known of a call: a later mention need only give what has changed. */
  toolCall(mention: unknown): AcpToolCall {
    const { toolCallId, kind, title, locations, content, rawInput } = CallFields.parse(mention);
    const known = this.#calls.get(toolCallId);
    const named = [rawInput.path, rawInput.file_path, rawInput.filePath].filter((path) => typeof path === 'string');
    const paths = [...[...locations, ...content].map(({ path }) => path), ...named].filter(Boolean);

    const merged = {
      kind: kind || known?.kind || 'other',
      title: title || known?.title || 'a tool',
      paths: unique([...(known?.paths ?? []), ...paths]),
      hasDiff: known?.hasDiff || content.some(({ path }) => path !== ''),
    };
    const call = { ...merged, isWrite: merged.hasDiff || WRITING_KINDS.includes(merged.kind) };
    if (this.#calls.size >= MOST_CALLS_KEPT) this.#calls.clear();
    this.#calls.set(toolCallId, call);

    if (known === undefined) this.message.discard();
    const command = typeof rawInput.command === 'string' ? rawInput.command : undefined;
    this.#emit({ type: 'activity', text: this.describe(call), edits: call.isWrite ? call.paths : [], command });
    return call;
  }

  describe({ kind, title, paths: [file] }: AcpToolCall): string {
    const verb = VERBS[kind];
    if (verb === undefined) return title;
    return `${verb} ${kind === 'execute' || file === undefined ? title : shownPath(this.#cwd, file)}`;
  }
}

/** The name that Gemini CLI gives in its response to `initialize`. */
export const GEMINI = 'gemini-cli';

const countOrZero = looseCount.transform((tokens) => tokens ?? 0);

const Usage = z.object({
  totalTokens: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  thoughtTokens: countOrZero,
  cachedReadTokens: looseCount,
  cachedWriteTokens: countOrZero,
});

/** Token counts are not yet a stable part of the protocol, and agents differ on what they cover. */
export function tokensOf(response: unknown, { agentName, usedTools }: Updates, isResumed: boolean): TokenUsage {
  const usage = z.object({ usage: Usage }).safeParse(response).data?.usage;
  const isGemini = agentName === GEMINI;
  const isOpencode = agentName === 'OpenCode';

  // opencode counts its last model call alone. Other agents may or may not count the loaded history.
  const isDoubtful = isOpencode ? usedTools : isResumed && !isGemini;
  if (usage === undefined || isDoubtful) return UNKNOWN_USAGE;

  const { totalTokens, inputTokens, outputTokens, thoughtTokens, cachedReadTokens, cachedWriteTokens } = usage;
  const cached = (cachedReadTokens ?? 0) + cachedWriteTokens;
  const isCacheApart = [cached, cached + thoughtTokens].includes(totalTokens - inputTokens - outputTokens);
  const input = inputTokens + (isCacheApart ? cached : 0);

  // Gemini's total leaves reasoning out.
  const output = isGemini ? outputTokens + thoughtTokens : Math.max(outputTokens, totalTokens - input);
  return tokenUsage({ input, cachedInput: cachedReadTokens, output });
}
