import { CleanCheckout } from '../checkout/clean.ts';
import { type ChangeOutsidePatch, untouchedFiles } from '../checkout/outside-patch.ts';
import { type Work } from '../proof/index.ts';
import { pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { type WorkspaceState } from './baseline.ts';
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
export async function workOf(execution: OpenExecution, { holdouts }: ProofStart, states: States): Promise<Work> {
  const { job, host, journal } = execution;
  const { contract, config, flow, workspace } = job.plan;
  const { after, current, ignored, outsidePatch } = states;
  const { leadEdits, changes: latest, taskFiles, checkChanges } = journal.observations;
  const changes = await changesSince(job, after, [...leadEdits, ...latest]);
  const clean = new CleanCheckout(job.cleanFolder, after);

  const own = new Set(flow?.proofBase === undefined ? taskFiles : pathsOf(changes));
  const isTesting = contract.taskType === 'testing';
  const byTesting = new Set([...job.earlierProof.changedByTesting, ...pathsOf(isTesting ? latest : [])]);
  const byOthers = new Set([...job.earlierProof.changedByOthers, ...pathsOf(isTesting ? [] : latest)]);
  const created = new Set(pathsOf(changes.filter(({ before }) => before === null)));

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
    hasBuildOutput: [...ignored.values()].some(({ kind }) => kind === 'build-output'),
    outsidePatch: mayAffectChecks(workspace, outsidePatch) ? outsidePatch : [],
    holdouts,
    async run(...request) {
      host.cancel?.throwIfAborted();
      return checkRunner(execution)(...request);
    },
  };
}
