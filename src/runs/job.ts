import { historyOf, loadHistory } from '../attempts/history.ts';
import type { WorktreeSpec } from '../checkout/checkout.ts';
import { cleanFolderOf } from '../checkout/clean.ts';
import { isReportTask } from '../contract/contract.ts';
import { type Host, hookHomeOf, type Job } from '../job/job.ts';
import { type RunPlan, usersWorkspace } from '../job/plan.ts';
import { sealedFilesIn } from '../ledger/artifacts.ts';
import { type RunRecord, runsOfSession } from '../ledger/runs.ts';
import { sumBy } from '../system/collections.ts';
import { homePath, runPath } from '../system/home.ts';
import { packagePath } from '../system/package.ts';
import { originOf, worktreeAround } from '../system/worktree-folders.ts';
import { runsHooks } from '../workers/command-line.ts';
import { hookSettings } from '../workers/hook-settings.ts';
import type { TokenUsage } from '../workers/worker.ts';
import { earlierProofOf } from './earlier-proof.ts';
import { earlierWorkOf } from './earlier-work.ts';
import { openFindingsForRun } from './notes/findings.ts';
import { changesForFollowUp } from './notes/follow-up.ts';
import { notesForRun } from './notes/notes.ts';
import { proofUnderReview } from './proof-under-review.ts';
import { heldOutPathsOf } from './sandbox.ts';
import { localSecrets } from './secrets.ts';
import { judgeStateFiles } from './state-file-rules.ts';
import { observationsOf, taskNameOf } from './stored-run.ts';
import { appliedSince } from './worktree/applied.ts';

/** Gathers from the ledger and the home all that a run's execution needs. `run` is left out for a dry run. */
export function jobFor(plan: RunPlan, run?: RunRecord): Job {
  const { workspace, contract, sessionId, config, worker } = plan;
  const id = run?.id ?? 'RUN';
  const sessionRuns = run === undefined || sessionId === null ? [] : runsOfSession(sessionId);
  const history = run ? loadHistory(run.taskRef) : historyOf(taskNameOf(plan));
  const worktree = worktreeOfPlan(plan);
  const copy = homePath('mirrors', id);
  const hookHome = hookHomeOf({ plan, folder: runPath(id) }) ?? homePath();
  const agentctl = [process.execPath, packagePath('bin', 'agentctl.js')];
  const notes = notesForRun(plan, history, run === undefined);

  return {
    plan,
    attempt: run?.attempt ?? 1,
    folder: runPath(id),
    store: homePath(),
    checkout: isReportTask(contract.taskType)
      ? { kind: 'read-only', folder: copy, preferredFolder: sessionRuns[0] && observationsOf(sessionRuns[0].id).mirror }
      : (worktree ?? { kind: 'shared', folder: workspace }),
    worktree,
    cleanFolder: cleanFolderOf(workspace),
    earlierWork: earlierWorkOf(history, run?.workspace ?? workspace, run?.sequence),
    notes,
    openFindings: openFindingsForRun(contract.taskType, history),
    changesForFollowUp: changesForFollowUp(plan, history, notes),
    proofUnderReview: proofUnderReview(plan, history, run?.sequence ?? Number.POSITIVE_INFINITY),
    earlierProof: earlierProofOf(history, run?.workspace ?? workspace, run?.sequence),
    sealedFiles: sealedFilesIn(usersWorkspace(plan)),
    sessionUsage: totalUsageOf(sessionRuns),
    hooks:
      config.guards.worker && runsHooks(worker)
        ? hookSettings(worker.kind === 'codex' ? 'codex' : 'claude', agentctl, hookHome, plan.runId)
        : null,
    heldOutPaths: heldOutPathsOf(plan, history),
  };
}

/** A task's own worktree, or one that a flow has made. */
export function worktreeOfPlan({ workspace, tree, origin, project }: RunPlan): WorktreeSpec | null {
  if (worktreeAround(workspace) === undefined) return null;
  const repository = origin?.tree ?? (originOf(tree) === tree ? project.root : originOf(tree));
  return { kind: 'worktree', folder: workspace, tree, repository };
}

/** This machine, as the host of a run. */
export function localHost(plan: RunPlan): Host {
  const stateFiles = plan.flow?.stateFiles;
  return {
    env: process.env,
    secrets: localSecrets(plan),
    sealedFilesNow: () => sealedFilesIn(usersWorkspace(plan)),
    appliedSince,
    ...(stateFiles && { judgeStateFiles: (changes) => judgeStateFiles(stateFiles, changes) }),
  };
}

/** What the conversation has used so far. It is subtracted where an agent reports the whole conversation's usage. */
function totalUsageOf(sessionRuns: RunRecord[]): TokenUsage | null {
  const runs = sessionRuns.filter(({ purpose }) => purpose !== 'recheck');
  if (runs.length === 0) return null;

  const sum = (field: keyof TokenUsage) => {
    const known = runs.flatMap(({ tokenUsage }) => tokenUsage?.[field] ?? []);
    return known.length === runs.length ? sumBy(known, (value) => value) : null;
  };
  return {
    input: sum('input'),
    cachedInput: sum('cachedInput'),
    output: sum('output'),
    total: sum('total'),
    costUsd: sum('costUsd'),
  };
}
