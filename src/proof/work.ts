import type { Checkout } from '../checkout/checkout.ts';
import type { CleanCheckout } from '../checkout/clean.ts';
import type { WantedFiles } from '../checkout/clean-files.ts';
import type { ChangeOutsidePatch } from '../checkout/outside-patch.ts';
import type { CheckOutcome, CheckRun } from '../checks/run-check.ts';
import type { Config } from '../config/config.ts';
import type { Check, Contract } from '../contract/contract.ts';
import type { BaselineRun } from '../job/proof-files.ts';
import type { Change, FileState, Snapshot } from '../snapshot/snapshot.ts';

/** A change that is to be proved, and the means to run checks on it. */
export interface Work {
  contract: Pick<
    Contract,
    'taskType' | 'checks' | 'scope' | 'outOfScope' | 'changesTests' | 'knownFailures' | 'expectRed'
  > & { body?: string };
  config: Pick<Config, 'testPatterns' | 'knownFailures'>;
  /** The new code. */
  snapshot: Snapshot;
  /** The workspace as it is now, which the checks may have changed since `snapshot`. */
  current: Snapshot;
  /** From the old code to the new. */
  changes: Change[];
  /** Whether a changed file is the work's own, and not one that another task or a person changed meanwhile. */
  isOwn(file: string): boolean;
  /** Whether a changed test may stay as it is, besides those in `changes_tests`. */
  isAllowedTestChange(file: string): boolean;
  /** The files that the checks rewrote on the new code. */
  rewrittenByChecks: string[];

  clean: CleanCheckout;
  /** The ignored files for the clean checkout, which no worker has touched. */
  ignored: WantedFiles;
  hasBuildOutput: boolean;
  /** The user's own commands for preparing a checkout, which run before the project's build command. */
  setup?: string[];
  outsidePatch: ChangeOutsidePatch[];
  /** By folder: the files of each held-out check. */
  holdouts: Map<string, Map<string, FileState>>;
  run: CheckRunner;
}

/** Runs one check. `label` says why, for the log. A sandbox leaves the network to one that `isSetup`, such as an install. */
export type CheckRunner = (check: Check, checkout: Checkout, label: string, isSetup?: boolean) => Promise<CheckRun>;

/** How the checks went on the old code, by `checkKey`. */
export type Baseline = Map<string, BaselineRun>;

export const checkKey = ({ command, cwd, junit }: Check): string => JSON.stringify([command.trim(), cwd, junit]);

/** A check with how it went. */
export interface Checked {
  check: Check;
  run: CheckRun;
}

export const hasFailed = ({ run }: Checked): boolean => run.failure !== null;

/** Pairs each check's run on the old code with this one. */
export function withBaseline(checked: Checked[], baseline: Baseline): [CheckRun, CheckRun][] {
  return checked.flatMap(({ check, run }): [CheckRun, CheckRun][] => {
    const before = baseline.get(checkKey(check));
    return before === undefined ? [] : [[before, run]];
  });
}

/** What is stored of a run. */
export const outcomeOf = ({ names: _, ...outcome }: CheckRun): CheckOutcome => outcome;
