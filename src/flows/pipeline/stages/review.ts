import type { Check, Contract } from '../../../contract/contract.ts';
import { describeFindings } from '../../../evidence/describe.ts';
import { TESTS_WEAKENED } from '../../../evidence/status.ts';
import { changedBetween } from '../../../git/history.ts';
import type { RunRecord } from '../../../ledger/runs.ts';
import { testsToConfirm } from '../../../runs/proof-under-review.ts';
import type { SealedResult } from '../../../runs/sealed.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';
import { undo } from '../../../tasks/undo/undo.ts';
import { blockingFindings } from '../../../workers/answer/answer.ts';
import { describeConcerns, holdCodeOf } from '../../runtime/decisions.ts';
import { attemptStage, runChecksAlone } from '../attempts.ts';
import { changeOf, commitWork, headOf } from '../commit.ts';
import { writeRecheck, writeReview } from '../contracts.ts';
import { MOST_LISTED_FILES } from '../merge-queue/due.ts';
import type { SideTask } from '../names.ts';
import { provedRunOf, withoutOnceChecks } from '../proof.ts';
import type { StageWork } from '../stage-work.ts';
import { runSetupIfNeeded } from '../worktree/prepare.ts';
import { holdsOnChange, recordRelease } from './holds.ts';
import { finishOpenMerge, mergePlanBranch, startResolvingConflict } from './merge-plan-branch.ts';

const FAILS_AS_COMMITTED =
  'It had passed, and now fails its checks: it has been edited since, or needs a file that git ignores or an edit to a copied one.';
const FAILS_AFTER_REFRESH =
  "It had passed, and fails its checks together with what the plan's branch has gained since.";

export async function review(job: StageWork): Promise<void> {
  const open = await finishOpenMerge(job);
  if (open !== null) return startResolvingConflict(job, open, 'pending_review');
  if (job.progress.feedback !== null) return job.move('revision_needed', { reason: 'Changes are still to be made.' });

  await dropSkippedTests(job);
  await commitWork(job);
  const failure = await checkAgainIfChanged(job);
  if (failure !== null) return sendBack(job, `${FAILS_AS_COMMITTED} ${failure}`);

  if (job.runsSince(job.progress.stageFrom, 'review').length === 0) {
    const clash = await mergePlanBranch(job);
    if (clash !== null) return startResolvingConflict(job, clash, 'pending_review');

    const refreshFailure = await proveAgainIfHeld(job);
    if (refreshFailure !== null) return sendBack(job, `${FAILS_AFTER_REFRESH} ${refreshFailure}`);
  }

  const { base, head, files } = await changeOf(job);
  const weakening = describeConcerns(await holdsOnChange(job, base, head));
  const changedFiles = files.length > MOST_LISTED_FILES ? null : files;
  job.saveProgress({ reviewed: [head], reviewRun: null, weakening, changedFiles });

  const proved = provedRunOf(job.task);
  const write = () => writeReview(job, base, files);
  const { verdict, runId, text } = await reviewCommit(job, head, { write, provedRun: proved?.run });
  job.saveProgress({ reviewRun: runId });

  if (verdict === 'rejected') return sendBack(job, text);
  if (verdict === 'passed' && proved && recordRelease(job, proved)) job.saveProgress({ weakening: null });
  concludeReview(job, [
    verdict === 'none' && text,
    base === head && 'Its branch has no commit of its own: it has been reset, or merged by hand.',
  ]);
}

/** Any doubt escalates. Holds are named first, where an approval looks for them. */
export function concludeReview(job: StageWork, doubts: (string | false)[]): void {
  const { weakening } = job.progress;
  const holds = weakening === null || holdCodeOf(weakening) ? weakening : `${TESTS_WEAKENED}: ${weakening}`;
  const reason = [holds, ...doubts].filter(Boolean).join(' ') || null;
  job.move(reason === null ? 'review_passed' : 'escalated', { reason });
}

interface ReviewRequest {
  write(): Contract;
  /** The run whose proof the reviewer is shown. */
  provedRun: RunRecord | undefined;
  sideTask?: SideTask;
}

/** Has the reviewer look at this very commit. A review that did not happen is `none`, and never an approval. */
export async function reviewCommit(job: StageWork, commit: string, { provedRun, ...request }: ReviewRequest) {
  const proof = provedRun === undefined ? {} : { provedRun: provedRun.id };
  const objection = ({ baseline }: SealedResult) => (baseline.head === commit ? null : 'It was of another commit.');
  const { ending, result } = await attemptStage(job, { taskType: 'review', ...request, objection, proof });
  const { runId, summary } = result;
  const judged = (verdict: 'passed' | 'rejected' | 'none', text: string) => ({ verdict, runId, text });

  if (ending === 'question') return judged('none', `The reviewer is blocked: ${summary}`);
  if (ending === 'spent') return judged('none', `No usable review was given. ${summarizeFailure(result)}`);

  const findings = blockingFindings(result);
  if (findings.length === 0) return judged('passed', summary);
  return judged('rejected', `The review ${runId} found what must be fixed:\n${describeFindings(findings)}`);
}

function sendBack(job: StageWork, findings: string): void {
  job.move('revision_needed', { reason: findings, feedback: { findings }, reviewed: [] });
}

async function checkAgainIfChanged(job: StageWork): Promise<string | null> {
  const head = await headOf(job);
  if (job.progress.checked.includes(head) || job.task.spec.checks.length === 0) return null;

  return checkAgain(job, job.task.spec.checks);
}

/** A reviewer can release a hold only on the files that were proved, and a refresh may have merged other edits into them. */
async function proveAgainIfHeld(job: StageWork): Promise<string | null> {
  const proved = provedRunOf(job.task);
  if (proved === undefined || testsToConfirm(proved.result).length === 0) return null;

  const [checked = '', ...refreshes] = job.progress.checked;
  const incoming = refreshes.length === 0 ? [] : await changedBetween(job.worktree, checked, await headOf(job));
  const { files } = await changeOf(job);
  return files.some((file) => incoming.includes(file))
    ? checkAgain(job, withoutOnceChecks(job.task.spec.checks))
    : null;
}

/** Null when they pass. */
async function checkAgain(job: StageWork, checks: Check[]): Promise<string | null> {
  const { base, head } = await changeOf(job);
  await runSetupIfNeeded(job);
  job.observer.onMessage?.('It has changed since its checks, which run again.');
  const result = await runChecksAlone(job, () => writeRecheck(job, checks), undefined, { proofBase: base });
  if (!result.deliverable) return summarizeFailure(result);

  job.saveProgress({ checked: [head], checkedBy: result.runId });
  return null;
}

/** Tests that failed would fail the merge too. If a person has worked on them since, they stay. */
async function dropSkippedTests(job: StageWork): Promise<void> {
  const { skippedQa } = job.progress;
  if (skippedQa === null) return;

  await undo(skippedQa).catch(() => job.observer.onMessage?.("QA's tests have been edited since, and are kept."));
  job.saveProgress({ skippedQa: null });
}
