import path from 'node:path';
import { CONFIG_FILE } from '../config/file.ts';
import { isContractPath } from '../contract/names.ts';
import { compileScope, pathMatcher } from '../contract/scope.ts';
import { contractOfArtifact } from '../evidence/artifacts.ts';
import { compareSnapshots } from '../snapshot/compare.ts';
import { type Change, HOOKS, isIgnored, type Snapshot } from '../snapshot/snapshot.ts';
import { relativePath } from '../system/paths.ts';
import type { Job } from './job.ts';

const ENV_FILE = /(?:^|\/)\.env(?:\.[^/]*)?$/i;
const EXAMPLE_SUFFIX = /\.(?:example|sample|template|dist|defaults)(?:\.[^/]*)?$/i;

export type Context = Pick<Job, 'plan' | 'hashesSealedAt'>;

export function isEnvFile(file: string): boolean {
  return ENV_FILE.test(file) && !EXAMPLE_SUFFIX.test(path.posix.basename(file));
}

/** Tells the kinds of path apart in one workspace. `snapshots` say which contracts there are. */
export function pathKinds({ plan, hashesSealedAt }: Context, snapshots: readonly Snapshot[]) {
  const runningContract = relativePath(plan.workspace, plan.contract.path);
  const isListed = pathMatcher([CONFIG_FILE, HOOKS, ...plan.config.protected], { ignoreCase: true });
  const isState = pathMatcher(plan.flow?.stateFiles?.patterns ?? []);
  const sealedHashes = (file: string) =>
    contractOfArtifact(file) ? hashesSealedAt(path.join(plan.workspace, file)) : [];

  const isArtifact = (file: string): boolean => {
    const contract = contractOfArtifact(file);
    return (
      contract !== undefined && (snapshots.some(({ files }) => files.has(contract)) || sealedHashes(file).length > 0)
    );
  };

  return {
    /** Contracts, results and state files: about the work, not part of it. */
    isPaperwork: (file: string) => isContractPath(file) || isArtifact(file) || isState(file),
    isProtected: (file: string) => isEnvFile(file) || file === runningContract || isListed(file) || isArtifact(file),
    /** What a worker keeps in a long run's notebook is neither work nor a violation. */
    isNote: (file: string) => 'notebook' in (plan.flow?.stateFiles ?? {}) && isState(file),
    isOwnWriting: ({ path: file, after }: Change) => after !== null && sealedHashes(file).includes(after.hash),
  };
}

/** Sorts the differences between two snapshots into those that count and those that only merit a warning. */
export function sortChanges(
  first: Snapshot,
  second: Snapshot,
  context: Context,
): { judged: Change[]; ignored: Change[]; newContracts: Change[] } {
  const kinds = pathKinds(context, [first, second]);
  const scope = compileScope(context.plan.contract);

  const isNewContract = (change: Change) => change.before === null && isContractPath(change.path);
  const differences = compareSnapshots(first, second);
  const changes = differences.filter(
    (change) => !isNewContract(change) && !kinds.isOwnWriting(change) && !kinds.isNote(change.path),
  );

  const counts = (change: Change) =>
    !isIgnored(change) || kinds.isProtected(change.path) || scope.namesLiterally(change.path);
  return {
    judged: changes.filter(counts),
    ignored: changes.filter((change) => !counts(change)),
    newContracts: differences.filter(isNewContract),
  };
}

/** The changes that count, without the paperwork that a lead is free to tidy between runs. */
export function workChanges(first: Snapshot, second: Snapshot, context: Context): Change[] {
  const { isPaperwork } = pathKinds(context, [first, second]);
  return sortChanges(first, second, context).judged.filter((change) => !isPaperwork(change.path));
}
