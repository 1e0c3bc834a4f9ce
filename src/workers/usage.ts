import type { Assignment } from './adapter.ts';
import { type TokenUsage, UNKNOWN_USAGE } from './worker.ts';

type Count = number | null;

/** Works out the total. A count that is left out is unknown. */
export function tokenUsage(counts: Partial<Omit<TokenUsage, 'total'>>): TokenUsage {
  const { input = null, cachedInput = null, output = null, costUsd = null } = counts;
  return { input, cachedInput, output, total: input === null || output === null ? null : input + output, costUsd };
}

/** Null when none of them is known. */
export function sumKnown(...counts: (Count | undefined)[]): Count {
  const known = counts.filter((count) => typeof count === 'number');
  return known.length === 0 ? null : withoutFloatNoise(known.reduce((sum, count) => sum + count, 0));
}

export function addUsage(first: TokenUsage, second: TokenUsage): TokenUsage {
  return combine(first, second, sumKnown);
}

/** Subtracts what earlier runs used from the total of the conversation `id`. If that is unknown, so is the result. */
export function usageOfThisRun(whole: TokenUsage, id: string, resume: Assignment['resume']): TokenUsage {
  const isResumed = resume !== null && (id === '' || id === resume.sessionId);
  return isResumed ? combine(whole, resume.usageSoFar ?? UNKNOWN_USAGE, increase) : whole;
}

export function increase(now: Count, before: Count): Count {
  return now === null || before === null || now < before ? null : withoutFloatNoise(now - before);
}

function combine(first: TokenUsage, second: TokenUsage, operation: (a: Count, b: Count) => Count): TokenUsage {
  return tokenUsage({
    input: operation(first.input, second.input),
    cachedInput: operation(first.cachedInput, second.cachedInput),
    output: operation(first.output, second.output),
    costUsd: operation(first.costUsd, second.costUsd),
  });
}

function withoutFloatNoise(amount: number): number {
  return Number(amount.toFixed(10));
}
