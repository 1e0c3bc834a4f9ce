import path from 'node:path';
import { loadHistory } from '../attempts/history.ts';
import { nextStep } from '../attempts/next-step.ts';
import type { CheckOutcome } from '../checks/run-check.ts';
import { addTestCounts } from '../checks/test-counts.ts';
import { findingsToFix } from '../evidence/describe-review.ts';
import type { Result } from '../evidence/result.ts';
import { shortenResult } from '../evidence/shorten-result.ts';
import { isHoldCode } from '../evidence/status.ts';
import { modifiedFilesOf, type Observations } from '../job/observations.ts';
import type { RunPlan } from '../job/plan.ts';
import type { ArtifactRecord } from '../ledger/artifacts.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { timestamp } from '../system/clock.ts';
import { pick } from '../system/collections.ts';
import { worktreeAround } from '../system/worktree-folders.ts';
import { findDiscrepancies } from '../verdict/claims.ts';
import { describeProof, holdsIn } from '../verdict/proof.ts';
import { judge, redOutcome } from '../verdict/verdict.ts';
import { localRedactor } from './secrets.ts';
import { repeatCommand } from './stored-run.ts';

export function composeResult(
  run: RunRecord,
  plan: RunPlan,
  observations: Observations,
  { log, patch }: { log: ArtifactRecord; patch: ArtifactRecord | null },
): Result {
  const redactor = localRedactor(plan, observations.envFiles);
  const finishedAt = timestamp();
  const history = loadHistory(run.taskRef);

  return shortenResult((wasCut) => {
    const verdict = judge(observations, plan.contract.taskType, wasCut);
    // A worker's hints name commands, but not the run that they are for.
    const workerError = verdict.error && {
      ...verdict.error,
      message: redactor.text(verdict.error.message).replaceAll('<run>', run.id),
    };
    const attemptCounted = run.attemptCounted && verdict.usesAttempt;
    const { status, deliverable } = verdict;
    const ended = { ...run, status, errorCode: workerError?.code ?? null, deliverable, attemptCounted, finishedAt };
    const holds = holdsIn(observations);
    const warnings = [
      ...holds,
      ...observations.warnings.filter(({ code }) => !isHoldCode(code)),
      ...(observations.proof?.warnings ?? []),
      ...observations.checks.flatMap((check) => check.warnings),
      ...verdict.warnings,
      ...plan.warnings,
    ];

    return {
      formatVersion: 1,
      runId: run.id,
      ...pick(run, 'phaseId', 'taskId', 'dispatchId'),
      title: redactor.text(run.title),
      taskType: run.taskType,
      workerType: run.worker,
      sessionId: observations.sessionId,
      worktree: worktreeAround(plan.workspace) ?? null,
      sandbox: observations.sandbox ?? null,

      status,
      workerError,
      summary: redactor.text(observations.answer?.answer.summary || workerError?.message || 'Done.'),
      exitCode: observations.exitCode,

      recheckOf: plan.recheck?.runId ?? null,
      ...(plan.recheck?.editedBy !== undefined && { editedBy: plan.recheck.editedBy }),
      cycle: run.cycle,
      attempt: run.attempt,
      attemptCounted,
      timeoutSeconds: plan.timeoutSeconds,
      startedAt: run.startedAt ?? finishedAt,
      finishedAt,

      ...redactor.data({
        ...observedFields(observations),
        proof: describeProof(plan, observations, { ...verdict, error: workerError }),
        allowances: plan.recheck?.allowances ?? [],
        ...answerFields(observations),
        discrepancies: findDiscrepancies(observations, plan.workspace),
        warnings,
      }),
      omitted: {},
      tokenUsage: observations.usage,

      ...pick(verdict, 'rescued', 'outputTruncated', 'deliverable'),
      next: nextStep(ended, history, {
        repeat: repeatCommand(plan),
        needsNote: holds.length > 0,
        hasFindingsToFix: findingsToFix({ ...ended, ...answerFields(observations) }).length > 0,
        isOnlyReported: plan.flow?.command !== undefined,
      }),

      contractHash: run.contractHash,
      logArtifact: path.basename(log.path),
      logHash: log.hash,
      patchArtifact: patch && path.basename(patch.path),
      patchHash: patch?.hash ?? null,
    };
  });
}

function observedFields(observations: Observations) {
  const { baseline, taskFiles, checkChanges, violations, checks, red } = observations;

  return {
    baseline,
    modifiedFiles: modifiedFilesOf(observations),
    taskModifiedFiles: taskFiles,
    checkModifiedFiles: pathsOf(checkChanges),
    violations: violations.map(({ path: file, rule }) => ({ path: file, rule })),
    commands: checks.map(observedCommand),
    red: red && {
      proved: redOutcome(observations) === 'proved',
      commands: red.withoutCode.map(observedCommand),
      control: red.withCode.map(observedCommand),
    },
    tests: addTestCounts(checks.map((check) => check.tests)),
  };
}

function observedCommand(check: CheckOutcome): Result['commands'][number] {
  const { command, cwd, exitCode, durationMs, outputTail, failure } = check;
  return { command, cwd, exitCode, durationMs, outputTail, failure: failure?.reason ?? null };
}

function answerFields(observations: Observations) {
  const answer = observations.answer?.answer;
  return {
    claimed: {
      modifiedFiles: answer?.modifiedFiles ?? [],
      commands: answer?.commands ?? [],
      tests: answer?.tests ?? null,
    },
    report: answer?.report ?? null,
    examinedFiles: answer?.examinedFiles ?? [],
    findings: answer?.findings ?? [],
    ...(answer?.confirmedTests?.length ? { confirmedTests: answer.confirmedTests } : {}),
    limitations: answer?.limitations ?? [],
  };
}
