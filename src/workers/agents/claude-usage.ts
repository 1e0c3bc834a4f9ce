import * as z from 'zod';
import type { Assignment } from '../assignment.ts';
import { loose, looseCount } from '../json-lines.ts';
import { addUsage, growth, sumKnown, tokenUsage } from '../usage.ts';
import type { TokenUsage } from '../worker.ts';

const ModelUsage = z.object({
  inputTokens: z.number(),
  cacheReadInputTokens: looseCount,
  cacheCreationInputTokens: looseCount,
  outputTokens: z.number(),
  costUSD: looseCount,
});

/** The fields of Claude Code's final event that count tokens. */
export const ClaudeUsage = z.object({
  model_usage_since_last_result: z.record(z.string(), ModelUsage).catch({}),
  total_cost_usd: looseCount,
  usage: loose(
    z.object({
      input_tokens: looseCount,
      cache_read_input_tokens: looseCount,
      cache_creation_input_tokens: looseCount,
      output_tokens: looseCount,
    }),
  ),
});

/** The counts by model are the complete ones: `usage` can leave out a reply, and the cost is the whole conversation's. */
export function usageOf(result: z.infer<typeof ClaudeUsage>, resume: Assignment['resume']): TokenUsage {
  const byModel = Object.values(result.model_usage_since_last_result).map(usageOfModel);
  if (byModel.length > 0) return byModel.reduce(addUsage);

  const { usage, total_cost_usd: cost } = result;
  return tokenUsage({
    input: usage && sumKnown(usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens),
    cachedInput: usage?.cache_read_input_tokens ?? null,
    output: usage?.output_tokens ?? null,
    costUsd: growth(cost, resume ? (resume.usageSoFar?.costUsd ?? null) : 0),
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
