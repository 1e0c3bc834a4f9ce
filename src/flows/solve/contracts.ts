import { definingRun, type TaskHistory, taskStatusOf } from '../../attempts/task-state.ts';
import type { Contract } from '../../contract/contract.ts';
import { goalOf } from '../../contract/goal.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { readSealedResult } from '../../runs/sealed.ts';
import { loadPlan } from '../../runs/stored-run.ts';
import { describeAttempt } from '../../tasks/describe.ts';
import { fixBody, summarizeFailure, writeFollowUp } from '../../tasks/follow-up.ts';
import { describeForBrief, takeoverOf } from '../../tasks/takeover.ts';
import { flowContractsFolder, reviewBody } from '../runtime/contracts.ts';

/** What the next fix is told: the failure of a run, or that a review objected. Every prompt lists the open findings. */
export function describeWhatToFix(cause: RunRecord): string {
  if (cause.taskType !== 'review' || !cause.deliverable) return summarizeFailure(readSealedResult(cause));
  return `The checks passed, but the review ${cause.id} found what must be fixed. It is among the open findings.`;
}

export function writeReview(work: RunRecord, history: TaskHistory, reviewer: string): Contract {
  const latest = history.runs.findLast((run) => run.taskType === 'implementation' && run.purpose === 'work');
  const plan = loadPlan((latest ?? definingRun(history) ?? work).id);

  const body = reviewBody(plan.contract.title, goalOf(plan.contract));
  const changes = { taskType: 'review' as const, worker: reviewer, model: null, checks: [], diffBase: null };
  return writeFollowUp(plan, changes, body, flowContractsFolder(plan.project.key));
}

/** It has the original scope and no checks. The rule that the lead changes no test file is applied by its run. */
export async function writeLeadContract(cause: RunRecord, history: TaskHistory, lead: string): Promise<Contract> {
  const { plan, work } = await takeoverOf(history);
  const attempts = taskStatusOf(history).runs.map(describeAttempt).map(describeForBrief);
  const failure = [...attempts, describeWhatToFix(cause)].join('\n\n');

  const body = await fixBody({ goal: goalOf(plan.contract), failure, note: null, work }, 'follow-ups/lead.md');
  return writeFollowUp(plan, { worker: lead, model: null, checks: [] }, body, flowContractsFolder(plan.project.key));
}
