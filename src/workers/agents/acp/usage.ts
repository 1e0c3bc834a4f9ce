import * as z from 'zod';
import { looseCount } from '../../json-lines.ts';
import { tokenUsage } from '../../usage.ts';
import { type TokenUsage, UNKNOWN_USAGE } from '../../worker.ts';

/** The name that Gemini CLI gives in its greeting. */
export const GEMINI = 'gemini-cli';

const count = looseCount.transform((tokens) => tokens ?? 0);

const Response = z.object({
  usage: z.object({
    totalTokens: z.number(),
    inputTokens: z.number(),
    outputTokens: z.number(),
    thoughtTokens: count,
    cachedReadTokens: looseCount,
    cachedWriteTokens: count,
  }),
});

export interface Circumstances {
  /** As the agent gives it. */
  agentName: string;
  isResumed: boolean;
  usedTools: boolean;
}

/** Token counts are not yet a stable part of the protocol, and agents differ on what they cover. */
export function tokensOf(response: unknown, { agentName, isResumed, usedTools }: Circumstances): TokenUsage {
  const usage = Response.safeParse(response).data?.usage;
  const isGemini = agentName === GEMINI;
  const isOpencode = agentName === 'OpenCode';

  // opencode counts its last model call alone. Of others it is not known whether they count the loaded history.
  const isDoubtful = isOpencode ? usedTools : isResumed && !isGemini;
  if (usage === undefined || isDoubtful) return UNKNOWN_USAGE;

  const { totalTokens, inputTokens, outputTokens, thoughtTokens, cachedReadTokens, cachedWriteTokens } = usage;
  const cached = (cachedReadTokens ?? 0) + cachedWriteTokens;
  const isCacheApart = [cached, cached + thoughtTokens].includes(totalTokens - inputTokens - outputTokens);
  const input = inputTokens + (isCacheApart ? cached : 0);

  // Gemini's total leaves reasoning out.
  const output = isGemini ? outputTokens + thoughtTokens : Math.max(outputTokens, totalTokens - input);
  return tokenUsage({ input, cachedInput: cachedReadTokens, output, costUsd: null });
}
