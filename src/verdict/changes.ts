import { isContractPath } from '../contract/names.ts';
import { compileScope } from '../contract/scope.ts';
import { askGit } from '../git/git.ts';
import { readHead, resolveCommit } from '../git/repository.ts';
import type { EarlierWork } from '../job/job.ts';
import type { RunPlan } from '../job/plan.ts';
import { compareSnapshots } from '../snapshot/compare.ts';
import { loadSnapshot } from '../snapshot/manifests.ts';
import { readablePatch } from '../snapshot/patch.ts';
import { type Change, type FileState, isIgnored, isSameState, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { unique } from '../system/collections.ts';
import { usageError } from '../system/errors.ts';
import { pathRules, type RuleContext } from './path-rules.ts';

/** Sorts the differences between two snapshots into those that count and those that only merit a warning. */
export function classifyChanges(first: Snapshot, second: Snapshot, context: RuleContext) {
  const rules = pathRules(context, [first, second]);

  const isNewContract = (change: Change) => change.before === null && isContractPath(change.path);
  const differences = compareSnapshots(first, second);
  const changes = differences.filter(
    (change) => !isNewContract(change) && !rules.wasSealed(change) && !rules.isWorkersNote(change.path),
  );

  const counts = (change: Change) => !isIgnored(change) || rules.countsThoughIgnored(change.path);
  return {
    judged: changes.filter(counts),
    ignored: changes.filter((change) => !counts(change)),
    newContracts: differences.filter(isNewContract),
  };
}

/** The changes that count, without agentctl's own files, which a lead is free to tidy between runs. */
export function workChanges(first: Snapshot, second: Snapshot, context: RuleContext): Change[] {
  const { isAgentctlFile } = pathRules(context, [first, second]);
  return classifyChanges(first, second, context).judged.filter((change) => !isAgentctlFile(change.path));
}

/**
 * The task's whole diff, from its first snapshot to `now`: what its runs touched, and what a person edited within its
 * first scope. What other tasks and checks did is left out. `latest` are the changes of a run not yet in the timeline.
 */
export function taskChanges(earlier: EarlierWork, latest: Change[], now: Snapshot, context: RuleContext): Change[] {
  const { origin, timeline } = earlier;
  if (origin === null) return latest;

  const touched = new Set<string>();
  const leftByOthers = new Map<string, FileState | null>();
  for (const { path, after, isOwn } of [...timeline, ...latest.map((change) => ({ ...change, isOwn: true }))]) {
    if (isOwn) touched.add(path);
    else if (!touched.has(path)) leftByOthers.set(path, after);
  }

  const first = loadSnapshot(origin.snapshot);
  const scope = compileScope(origin);
  const differing = pathsOf(workChanges(first, now, context));

  const paths = unique([...touched, ...differing.filter(scope.allows)]).sort();
  return paths.flatMap((path) => {
    const before = (leftByOthers.has(path) ? leftByOthers.get(path) : first.files.get(path)) ?? null;
    const after = now.files.get(path) ?? null;
    return isSameState(before, after) ? [] : { path, before, after };
  });
}

/** Whatever differs from the task's first snapshot, whoever changed it. */
export function changesSinceOrigin({ origin }: EarlierWork, latest: Change[], now: Snapshot, context: RuleContext) {
  return origin === null ? latest : workChanges(loadSnapshot(origin.snapshot), now, context);
}

/** Changes as text for a prompt or a brief, without the content of ignored and protected files. */
export function shownDiff(changes: Change[], now: Snapshot, context: RuleContext, limit: number): Promise<string> {
  const { isProtected, isAgentctlFile } = pathRules(context, [now]);
  const isShown = (change: Change) => !isIgnored(change) && !isProtected(change.path) && !isAgentctlFile(change.path);
  return readablePatch(changes.filter(isShown), now, limit);
}

/**
 * The commit at which HEAD left a contract's `diff_base`. What the base has gained since is no part of the work. A flow
 * names the very commit that it means, and so does a contract whose base has nothing in common with HEAD.
 */
export async function resolveDiffBase(workspace: string, revision: string, { flow }: RunPlan): Promise<string> {
  const commit = await resolveCommit(workspace, revision);
  if (commit !== null) {
    const head = flow === null ? await readHead(workspace) : null;
    return (head && (await askGit(['merge-base', commit, head], { cwd: workspace }))) || commit;
  }

  const hint = 'Correct it and dispatch again.';
  throw usageError('DIFF_BASE_UNKNOWN', `\`diff_base: ${revision}\` names no commit in ${workspace}.`, hint);
}
