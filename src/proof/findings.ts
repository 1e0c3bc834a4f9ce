import type { HoldCode } from '../evidence/status.ts';
import type { RedProof } from '../job/observations.ts';
import type { CleanRuns } from './clean-runs.ts';
import type { Comparison } from './compare-runs.ts';
import type { SortedWork } from './sort-work.ts';
import type { Baseline, Checked, Work } from './work.ts';

/** What the steps of the proof share. */
export interface Proving {
  work: Work;
  sorted: SortedWork;
  baseline: Baseline;
  /** The checks on the new code. */
  checked: Checked[];
  /** The baseline against `checked`. */
  comparison: Comparison;
  cleanRuns: CleanRuns;
}

/** What a step of the proof has found. An empty object is a step that did not apply. */
export interface Finding {
  failure?: string;
  hold?: { code: HoldCode; message: string };
  /** What it has shown, as a part of the summary. */
  shown?: string;
  /** Old tests that fail on the new code. Set, if only to an empty list, when they are the cause of the hold. */
  oldTestsFailing?: string[];
  /** The run of the old tests stopped early, so that list may lack some. */
  mayHideMore?: boolean;
  red?: RedProof;
  heldOut?: Checked[];
}

export const unproved = (message: string): Finding => ({ hold: { code: 'UNPROVED', message } });
export const weakened = (message: string): Finding => ({ hold: { code: 'TESTS_WEAKENED', message } });
