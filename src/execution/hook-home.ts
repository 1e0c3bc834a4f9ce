import fs from 'node:fs';
import path from 'node:path';
import { visibleChecks } from '../contract/contract.ts';
import { putBackByHook } from '../job/hook-files.ts';
import { hookHomeOf, hooksRunFolderOf, type Job } from '../job/job.ts';
import { accessAt, type Policy } from '../sandbox/policy.ts';
import { manifestPath } from '../snapshot/manifests.ts';
import { objectPath } from '../snapshot/objects.ts';
import { absolutePathIn, type Snapshot } from '../snapshot/snapshot.ts';
import { unique } from '../system/collections.ts';
import { ifPresent, removeTree, writeAtomically } from '../system/files.ts';
import { pathRules } from '../verdict/path-rules.ts';

/*
 * agentctl's hooks run inside the worker's sandbox, where the home is hidden. They get a small home of their own, with
 * copies of what they need. The worker can write there, so no verdict rests on it.
 */

export function fillHookHome(job: Job, before: Snapshot, policy: Policy): void {
  const home = hookHomeOf(job);
  if (home === null) return;

  const { contract } = job.plan;
  const plan = { ...job.plan, contract: { ...contract, checks: visibleChecks(contract.checks), warnings: [] } };
  const withoutWarnings = { ...plan, warnings: [] };
  writeAtomically(path.join(hooksRunFolderOf(job), 'plan.json'), JSON.stringify(withoutWarnings), { durable: false });

  // The stop hook puts back what its checks overwrite outside the scope. Git has the content of committed files.
  const { mayChange } = pathRules(job, [before]);
  const toPutBack = [...before.files].filter(
    ([file, { blob, ignored }]) =>
      blob === undefined &&
      !ignored &&
      !mayChange(file) &&
      accessAt(policy.rules, absolutePathIn(before, file)) !== 'hide',
  );

  const stored = [
    ...[before.id, before.base.id].map(manifestPath),
    ...toPutBack.map(([, { hash }]) => objectPath(hash)),
  ];
  for (const file of unique(stored)) {
    const copy = path.join(home, path.relative(job.store, file));
    fs.mkdirSync(path.dirname(copy), { recursive: true });
    ifPresent(() => fs.copyFileSync(file, copy, fs.constants.COPYFILE_FICLONE));
  }
}

/** It stays if it holds the only copy of something that the stop hook has put back. */
export function removeHookHome(job: Job): void {
  const home = hookHomeOf(job);
  if (home !== null && putBackByHook(hooksRunFolderOf(job)).length === 0) removeTree(home);
}
