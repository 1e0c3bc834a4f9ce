import { MOST_FILES_KEPT } from '../checkout/kept-files.ts';
import { openCheckout } from '../checkout/open.ts';
import { type ChangeOutsidePatch, untouchedFiles } from '../checkout/outside-patch.ts';
import type { Config } from '../config/config.ts';
import { pathMatcher } from '../contract/scope.ts';
import { usersWorkspace } from '../job/plan.ts';
import type { Work } from '../proof/index.ts';
import { isBelowAny } from '../snapshot/compare.ts';
import { pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import type { WorkspaceState } from './baseline.ts';
import { checkRunner } from './checks.ts';
import { mayAffectChecks } from './ignored-files.ts';
import type { OpenExecution } from './launcher.ts';

import { changesSince, type ProofStart } from './start-proof.ts';

interface States {
  after: Snapshot;
  current: Snapshot;
  /** As they were before the worker. */
  ignored: WorkspaceState['ignored'];
  outsidePatch: ChangeOutsidePatch[];
}

/** Describes a task's whole change, as this run has left it, for the proof. */
export async function workOf(
  execution: OpenExecution,
  { before, holdouts }: ProofStart,
  states: States,
): Promise<Work> {
  const { job, host, journal } = execution;
  const { contract, config, flow, workspace } = job.plan;
  const { after, current, ignored, outsidePatch } = states;
  const { leadEdits, changes: latest, taskFiles, checkChanges } = journal.observations;
  const changes = await changesSince(job, after, [...leadEdits, ...latest]);
  const clean = openCheckout({ kind: 'clean', folder: job.cleanFolder, of: after });

  const own = new Set(flow?.proofBase === undefined ? taskFiles : pathsOf(changes));
  const isTesting = contract.taskType === 'testing';
  const byTesting = new Set([...job.earlierProof.changedByTesting, ...pathsOf(isTesting ? latest : [])]);
  const byOthers = new Set([...job.earlierProof.changedByOthers, ...pathsOf(isTesting ? [] : latest)]);
  const created = new Set(pathsOf(changes.filter(({ before }) => before === null)));
  const isLeftToFlow = flow?.isPipelineWorktree ? movedOutByPipeline(config, before, states) : () => false;
  const toJudge = outsidePatch.filter((change) => !isLeftToFlow(change));

  return {
    contract,
    config,
    snapshot: after,
    current,
    changes,
    isOwn: (file) => own.has(file),
    isAllowedTestChange: (file) =>
      (byTesting.has(file) && !byOthers.has(file)) || (created.has(file) && !own.has(file)),
    rewrittenByChecks: pathsOf(checkChanges.filter(({ before }) => before !== null)),
    clean,
    ignored: untouchedFiles(clean, ignored, outsidePatch),
    // What both the worker and the checks wrote is generated, wherever it lies.
    hasBuildOutput:
      [...ignored.values()].some(({ kind }) => kind === 'build-output') ||
      outsidePatch.some(({ kind }) => kind !== 'dependency'),
    setup: flow?.isPipelineWorktree
      ? config.pipeline.setup
      : flow?.worktreeOf !== undefined || job.plan.origin?.tree === usersWorkspace(job.plan)
        ? config.setup
        : [],
    outsidePatch: mayAffectChecks(workspace, toJudge) ? toJudge : [],
    holdouts,
    async run(...request) {
      host.cancel?.throwIfAborted();
      return checkRunner(execution)(...request);
    },
  };
}

/** The pipeline moves these out of its worktree and runs the checks again, so the proof need not. */
function movedOutByPipeline(config: Config, before: Snapshot, { after, outsidePatch }: States) {
  const isCopied = pathMatcher(config.pipeline.copy);
  const oldFolders = new Set(before.lens.skippedFolders);
  const isSmall = (folder: string) =>
    outsidePatch.filter(({ path: file }) => file.startsWith(`${folder}/`)).length <= MOST_FILES_KEPT;
  const newFolders = new Set(after.lens.skippedFolders.filter((folder) => !oldFolders.has(folder) && isSmall(folder)));

  return ({ path: file, kind, isNew }: ChangeOutsidePatch): boolean =>
    kind !== 'dependency' && (after.files.has(file) ? isNew || isCopied(file) : isBelowAny(newFolders, file));
}
