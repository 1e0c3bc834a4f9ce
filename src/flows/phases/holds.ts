import { holdsOf } from '../../evidence/status.ts';
import { proofSummaryOf, provedResultOf } from '../../runs/proof-under-review.ts';
import type { Warning } from '../../system/errors.ts';
import { releaseOf } from '../../tasks/release-hold.ts';
import { describeConcerns } from '../runtime/decisions.ts';
import { type PhasePlan, type Step, stepKind } from './plan-files.ts';
import { PHASE_RUN, stepHistory } from './step-task.ts';

/** Why a step's work is held, so that a person should look at it. */
export interface StepHold extends Warning, Pick<Step, 'step' | 'name'> {
  runId: string;
}

/** What the step's latest work proved, and the holds on it that neither a person nor a reviewer has released. */
export function proofOfStep(plan: PhasePlan, step: Step): { summary: string | null; holds: StepHold[] } {
  const history = stepHistory(plan, step);
  const run = history.runs.findLast(({ taskType }) => taskType === 'implementation');
  const result = run && provedResultOf(run);
  if (run === undefined || result === undefined) return { summary: proofSummaryOf(run), holds: [] };

  const decision = history.decisions.at(-1);
  const isReleased =
    (decision?.kind === 'accepted' && decision.by !== PHASE_RUN) || releaseOf(run, result, history) !== null;
  const holds = isReleased || stepKind(step) === 'passed-over' ? [] : holdsOf(result);
  return {
    summary: result.proof.summary,
    holds: holds.map((hold) => ({ step: step.step, name: step.name, runId: run.id, ...hold })),
  };
}

/** For the record of a step that `phase run` accepts. */
export function noteOnHolds(plan: PhasePlan, step: Step): string | null {
  const holds = describeConcerns(proofOfStep(plan, step).holds);
  return holds && `Committed while held, with nobody having looked. ${holds}`;
}
