import { type TaskHistory, taskStatusOf } from '../attempts/task-state.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { loadPlan, observationsOf } from '../runs/plan.ts';
import type { SealedResult } from '../runs/sealed.ts';
import { countLines } from '../snapshot/patch.ts';
import { type Change, pathsOf } from '../snapshot/snapshot.ts';
import type { Warning } from '../system/errors.ts';
import { checksBeforeAccepting } from './check-again.ts';
import { workLeftBy } from './current-work.ts';
import { type DeliveredFile, type DeliveryFacts, deliveryMarkdown } from './delivery-markdown.ts';
import { describeAttempt } from './describe.ts';
import { spendingOf } from './spending.ts';

export interface Delivery extends DeliveryFacts {
  /** Markdown, fit for a pull request. */
  report: string;
}

export async function deliveryOf(
  run: RunRecord,
  result: SealedResult,
  history: TaskHistory,
  concerns: Warning[],
): Promise<Delivery> {
  const acceptance = history.decisions.findLast(({ kind, runId }) => kind === 'accepted' && runId === run.id) ?? null;
  const runs = history.runs.filter(
    ({ sequence }) => sequence <= (acceptance?.afterSequence ?? Number.POSITIVE_INFINITY),
  );
  const work = workLeftBy(run, history);
  const lines =
    work !== undefined && work.changes.length > 0 ? await countLines(work.changes, work.snapshot) : undefined;

  const observed = runs.map((other) => ({ ...other, ...observationsOf(other.id) }));
  const upToRun = observed.filter(({ sequence }) => sequence <= run.sequence);
  const lastEdit = upToRun.findLast(
    ({ taskType, changes, leadEdits }) => leadEdits.length > 0 || (taskType === 'implementation' && changes.length > 0),
  );
  // What an earlier worker said of its work no longer holds once the lead has been at it.
  const authorsAnswer = lastEdit?.leadEdits.length === 0 ? lastEdit.answer?.answer : undefined;
  const reviews = observed.filter(
    ({ taskType, deliverable, sequence }) =>
      taskType === 'review' && deliverable && sequence > (lastEdit?.sequence ?? 0),
  );

  const again = checksBeforeAccepting(run, history).at(-1);

  const facts: DeliveryFacts = {
    runId: run.id,
    phaseId: run.phaseId,
    taskId: run.taskId,
    title: result.title,
    state: taskStatusOf(history).state,
    acceptance,
    checkedAgain:
      again === undefined
        ? null
        : {
            runId: again.id,
            passed: again.deliverable,
            changedFiles: loadPlan(again.id).recheck?.beforeAccepting?.changedFiles ?? [],
          },
    files:
      work?.changes.map((change) => ({
        path: change.path,
        change: kindOf(change),
        lines: lines?.get(change.path) ?? null,
      })) ?? null,
    attempts: runs.map(describeAttempt),
    concerns,
    allowances: runs.flatMap(({ id, purpose }) =>
      purpose === 'recheck' ? (loadPlan(id).recheck?.allowances ?? []) : [],
    ),
    summary: lastEdit === undefined ? result.summary : (authorsAnswer?.summary ?? null),
    leadEdits: [...new Set(pathsOf(upToRun.flatMap(({ leadEdits }) => leadEdits)))],
    findings: reviews.length > 0 ? reviews.flatMap(({ answer }) => answer?.answer.findings ?? []) : result.findings,
    limitations: [...new Set([...(authorsAnswer?.limitations ?? []), ...result.limitations])],
    spending: spendingOf(runs),
  };
  return { ...facts, report: deliveryMarkdown(facts, result) };
}

function kindOf({ before, after }: Change): DeliveredFile['change'] {
  if (before === null) return 'added';
  return after === null ? 'deleted' : 'modified';
}
