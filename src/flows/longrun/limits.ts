import { LONGEST_TIMEOUT_SECONDS } from '../../contract/contract.ts';
import { describeCost } from '../../evidence/describe.ts';
import { formatDuration } from '../../system/clock.ts';
import { usageError } from '../../system/errors.ts';

/** 0 lifts a guard. */
export interface LongrunLimits {
  maxIterations: number;
  maxRuntimeSeconds: number;
  perRunTimeoutSeconds: number;
  maxStagnantRuns: number;
  /** In US dollars. */
  maxCost: number;
  /** Absent unless the user has set it. */
  maxTokens?: number | undefined;
}

export type GuardOptions = { [Name in keyof LongrunLimits]?: number | undefined } & { untilDone?: boolean | undefined };

export const DEFAULT_GUARDS: LongrunLimits = {
  maxIterations: 50,
  maxRuntimeSeconds: 8 * 60 * 60,
  perRunTimeoutSeconds: 1800,
  maxStagnantRuns: 3,
  maxCost: 100,
};

/** A limit that the user has named takes precedence over `untilDone`. */
export function guardsFrom(options: GuardOptions, base: LongrunLimits): LongrunLimits {
  const lifted = options.untilDone ? 0 : undefined;
  const perRunTimeoutSeconds = options.perRunTimeoutSeconds ?? base.perRunTimeoutSeconds;
  if (perRunTimeoutSeconds > LONGEST_TIMEOUT_SECONDS) {
    const hint = 'Lower --per-run-timeout-seconds. The next iteration resumes one that runs out of time.';
    throw usageError('USAGE', `No run may last more than ${LONGEST_TIMEOUT_SECONDS} seconds.`, hint);
  }

  return {
    maxIterations: options.maxIterations ?? lifted ?? base.maxIterations,
    maxRuntimeSeconds: options.maxRuntimeSeconds ?? lifted ?? base.maxRuntimeSeconds,
    perRunTimeoutSeconds: perRunTimeoutSeconds || LONGEST_TIMEOUT_SECONDS,
    maxStagnantRuns: options.maxStagnantRuns ?? base.maxStagnantRuns,
    maxCost: options.maxCost ?? base.maxCost,
    maxTokens: options.maxTokens ?? base.maxTokens,
  };
}

/** A `longrun run` after a stop begins with the default limits, so the command that goes on names those that the user chose. */
export function withLimits(command: string, guards: LongrunLimits): string {
  const flags = Object.entries(guards)
    .filter(([name, value]) => value !== DEFAULT_GUARDS[name as keyof LongrunLimits])
    .map(([name, value]) => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()} ${value}`);
  return [command, ...flags].join(' ');
}

export function describeLimits(guards: LongrunLimits): string {
  const limit = (value: number, show: (value: number) => string = String) => (value === 0 ? 'no limit' : show(value));
  const time = (seconds: number) => formatDuration(seconds * 1000);

  return [
    `iterations ${limit(guards.maxIterations)}`,
    `runtime ${limit(guards.maxRuntimeSeconds, time)}`,
    `each run ${limit(guards.perRunTimeoutSeconds, time)}`,
    `stagnant runs ${limit(guards.maxStagnantRuns)}`,
    `cost ${limit(guards.maxCost, describeCost)}`,
    ...(guards.maxTokens ? [`tokens ${guards.maxTokens}`] : []),
  ].join(', ');
}
