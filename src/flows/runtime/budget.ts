import { fallbacksFor } from '../../config/choose-worker.ts';
import type { Config } from '../../config/config.ts';
import { describeCost } from '../../evidence/describe.ts';
import { unique } from '../../system/collections.ts';
import { AgentctlError, EXIT, type Warning, warningsFrom } from '../../system/errors.ts';
import type { Spending } from '../../tasks/usage.ts';
import { kindInfoOf, type Reporting } from '../../workers/kinds.ts';
import type { Worker } from '../../workers/worker.ts';

export interface Budget {
  /** In US dollars. */
  maxCost?: number | undefined;
  maxTokens?: number | undefined;
}

/** Stops a flow before its next run. Nothing is lost, and no attempt is used. */
export class BudgetReached extends AgentctlError {
  constructor(message: string) {
    super(EXIT.limit, 'BUDGET_REACHED', message, 'Repeat the command with a larger budget.');
  }

  /** The same in the output of every flow. */
  get ending() {
    return { exitCode: this.exitCode, code: this.code, message: `${this.code}: ${this.message}`, next: null };
  }
}

/** Says which limit has been reached, if any. A limit of 0 is none. */
export function limitReached({ tokenUsage }: Spending, { maxCost, maxTokens }: Budget): string | null {
  const { costUsd, total } = tokenUsage;
  if (maxCost && costUsd !== null && costUsd >= maxCost)
    return `${describeCost(costUsd)} spent, of at most ${describeCost(maxCost)}.`;
  if (maxTokens && total !== null && total >= maxTokens) return `${total} tokens used, of at most ${maxTokens}.`;
  return null;
}

/** Allows as much again: each limit that has been reached is added to what has been spent. */
export function raisedBudget(spending: Spending, { maxCost, maxTokens }: Budget): Budget {
  const { costUsd, total } = spending.tokenUsage;
  const raisedCost = Math.ceil(((costUsd ?? 0) + (maxCost ?? 0)) * 100) / 100;
  return {
    maxCost: limitReached(spending, { maxCost }) ? raisedCost : maxCost,
    maxTokens: limitReached(spending, { maxTokens }) ? (total ?? 0) + (maxTokens ?? 0) : maxTokens,
  };
}

export function budgetArguments({ maxCost, maxTokens }: Budget): string[] {
  return [
    ...(maxCost ? ['--max-cost', String(maxCost)] : []),
    ...(maxTokens ? ['--max-tokens', String(maxTokens)] : []),
  ];
}

/** A limit has no effect on a worker that does not report that figure. The user is told so at the start. */
export function budgetWarnings(config: Config, chosen: Worker[], { maxCost, maxTokens }: Budget): Warning[] {
  const workers = chosen.flatMap((worker) => [worker, ...fallbacksFor(config, worker.name)]);
  const caveat = (figure: 'cost' | 'tokens', flag: string) => {
    const named = (reports: Reporting) =>
      unique(workers.filter((worker) => kindInfoOf(worker).reports[figure] === reports).map(({ name }) => name));
    const [never, maybe] = [named('never'), named('maybe')];

    const sentences = [
      never.length > 0 &&
        `${flag} cannot be measured for ${never.join(' or ')}, which reports no ${figure}. Those runs count as nothing.`,
      maybe.length > 0 && `${flag} counts the runs of ${maybe.join(' and ')} only if they report their ${figure}.`,
    ];
    return sentences.filter(Boolean).join(' ');
  };

  return warningsFrom({
    COST_UNMEASURABLE: maxCost ? caveat('cost', '--max-cost') : null,
    TOKENS_UNMEASURABLE: maxTokens ? caveat('tokens', '--max-tokens') : null,
  });
}
