import path from 'node:path';
import { canWeakenTests, weakeningsIn } from '../../../checks/weakening.ts';
import type { Contract } from '../../../contract/contract.ts';
import { describeFindings } from '../../../evidence/describe.ts';
import { TESTS_WEAKENED } from '../../../evidence/status.ts';
import { committedFile } from '../../../git/commit.ts';
import { changedBetween, renamesBetween } from '../../../git/history.ts';
import type { SealedResult } from '../../../runs/sealed.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';
import { undo } from '../../../tasks/undo/undo.ts';
import { testFileMatcher } from '../../../verdict/path-rules.ts';
import { describeWeakening, testOrCheckScriptMatcher, type WeakeningSign } from '../../../verdict/weakened-tests.ts';
import { blockingFindings } from '../../../workers/answer/answer.ts';
import { attemptStage, runChecksAlone } from '../attempts.ts';
import { changeOf, commitWork, headOf } from '../commit.ts';
import { writeRecheck, writeReview } from '../contracts.ts';
import type { SideTask } from '../names.ts';
import type { StageWork } from '../stage-work.ts';
import { runSetupIfNeeded } from '../worktree/prepare.ts';
import { finishOpenMerge, mergePlanBranch, startResolvingConflict } from './merge-plan-branch.ts';

const FAILS_AS_COMMITTED =
  'It had passed, and now fails its checks: it has been edited since, or needs a file that git ignores or an edit to a copied one.';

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
  }

  const { base, head, files } = await changeOf(job);
  job.saveProgress({ reviewed: [head], reviewRun: null, weakening: await weakeningBetween(job, base, head) });
  const { verdict, runId, text } = await reviewCommit(job, head, () => writeReview(job, base, files));
  job.saveProgress({ reviewRun: runId });

  if (verdict === 'rejected') return sendBack(job, text);
  concludeReview(job, [
    verdict === 'none' && text,
    base === head && 'Its branch has no commit of its own: it has been reset, or merged by hand.',
  ]);
}

/** Any doubt escalates. Weakened tests are named first, where an approval looks for them. */
export function concludeReview(job: StageWork, doubts: (string | false)[]): void {
  const { weakening } = job.progress;
  const reason = [weakening && `${TESTS_WEAKENED}: ${weakening}`, ...doubts].filter(Boolean).join(' ') || null;
  job.move(reason === null ? 'review_passed' : 'escalated', { reason });
}

/** Has the reviewer look at this very commit. A review that did not happen is `none`, and never an approval. */
export async function reviewCommit(job: StageWork, commit: string, write: () => Contract, sideTask?: SideTask) {
  const objection = ({ baseline }: SealedResult) => (baseline.head === commit ? null : 'It was of another commit.');
  const { ending, result } = await attemptStage(job, { taskType: 'review', sideTask, write, objection });
  const { runId, summary } = result;
  const judged = (verdict: 'passed' | 'rejected' | 'none', text: string) => ({ verdict, runId, text });

  if (ending === 'question') return judged('none', `The reviewer is blocked: ${summary}`);
  if (ending === 'spent') return judged('none', `No usable review was given. ${summarizeFailure(result)}`);

  const findings = blockingFindings(result);
  if (findings.length === 0) return judged('passed', summary);
  return judged('rejected', `The review ${runId} found what must be fixed:\n${describeFindings(findings)}`);
}

function sendBack(job: StageWork, findings: string): void {
  job.move('revision_needed', { reason: findings, feedback: { findings, instruction: null }, reviewed: [] });
}

async function checkAgainIfChanged(job: StageWork): Promise<string | null> {
  const head = await headOf(job);
  if (job.progress.checked.includes(head) || job.task.spec.checks.length === 0) return null;

  await runSetupIfNeeded(job);
  job.observer.onMessage?.('It has changed since its checks, which run again.');
  const result = await runChecksAlone(job, writeRecheck);
  if (!result.deliverable) return summarizeFailure(result);

  job.saveProgress({ checked: [head] });
  return null;
}

/** Tests that failed would fail the merge too. If a person has worked on them since, they stay. */
async function dropSkippedTests(job: StageWork): Promise<void> {
  const { skippedQa } = job.progress;
  if (skippedQa === null) return;

  await undo(skippedQa).catch(() => job.observer.onMessage?.("QA's tests have been edited since, and are kept."));
  job.saveProgress({ skippedQa: null });
}

/**
 * Judged on the commits themselves. A run's own warning would also blame the task for what a refresh brought in, and
 * would miss a person's or a hook's edits.
 */
export async function weakeningBetween(job: StageWork, from: string, to: string): Promise<string | null> {
  const { worktree, config, task } = job;
  const isTestFile = testFileMatcher({ config });
  const isScript = testOrCheckScriptMatcher({ config, contract: task.spec });
  const isEvidence = (file: string) => isTestFile(file) || isScript(path.posix.relative(task.spec.folder, file));
  const moved = new Set((await renamesBetween(worktree, from, to)).filter((pair) => pair.every(isTestFile)).flat());

  const signs: WeakeningSign[] = [];
  for (const file of await changedBetween(worktree, from, to)) {
    if (moved.has(file) || !(isEvidence(file) || canWeakenTests(file))) continue;

    const textIn = async (commit: string) => (await committedFile(worktree, commit, file))?.toString() ?? null;
    const change = { path: file, before: await textIn(from), after: await textIn(to) };
    signs.push(...weakeningsIn(change, isEvidence(file)).map((phrase) => ({ path: file, phrase })));
  }
  return describeWeakening(signs);
}
