import path from 'node:path';
import type { TaskHistory } from '../../attempts/task-state.ts';
import { listIgnoredFiles } from '../../checkout/ignored-files.ts';
import { keepWholeFolder, MOST_FILES_KEPT, moveOut } from '../../checkout/keep-work.ts';
import { openCheckout } from '../../checkout/open.ts';
import { contentOf } from '../../checkout/uncommitted.ts';
import type { Worktree } from '../../checkout/worktree.ts';
import type { Config } from '../../config/config.ts';
import { removeEdit, WorkerEdits } from '../../config/worker-edits.ts';
import type { RunPlan } from '../../job/plan.ts';
import { readProofFile } from '../../job/proof-files.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { resolveNames } from '../../snapshot/git-state.ts';
import {
  type Change,
  type FileState,
  GIT_HOOKS,
  ownRepository,
  pathsOf,
  type Snapshot,
} from '../../snapshot/snapshot.ts';
import { takeTreeSnapshot } from '../../snapshot/take.ts';
import { lstatIfPresent } from '../../snapshot/walk.ts';
import { groupBy, unique } from '../../system/collections.ts';
import { messageOf, type Warning } from '../../system/errors.ts';
import { removeTree } from '../../system/files.ts';
import { homePath, runPath } from '../../system/home.ts';
import { isFolder, isWithin, relativePath } from '../../system/paths.ts';
import { listSome } from '../../system/text.ts';
import { recordPath } from '../../system/worktree-folders.ts';
import { earlierProofOf } from '../earlier-proof.ts';
import { earlierWorkOf, worktreeStartOf } from '../earlier-work.ts';
import { worktreeOfPlan } from '../job.ts';
import { observationsOf } from '../stored-run.ts';
import { moveNotesOut } from './notes.ts';
import { readState, saveState } from './state.ts';
import { workInWorktree, writtenByChecks } from './work.ts';

/* Nothing that a person or a worker made in a worktree is lost with it. The caller must have the worktree to itself. */

interface ReleaseOptions {
  /** The position in the task's history up to which runs count. */
  end?: number;
  /** What becomes of the task's work. `saved` is for the task's next worktree, and `kept` makes a copy for a person too. */
  work?: 'saved' | 'kept' | 'applied';
}

/** Removes the plan's worktree, and says what it has kept. Safe to repeat. */
export async function releaseWorktree(
  plan: RunPlan,
  history: TaskHistory,
  options: ReleaseOptions,
): Promise<Warning[]> {
  const { end, work: fate = 'saved' } = options;
  const worktree = openWorktree(plan);
  const { tree } = worktree;
  moveNotesOut(tree);
  if (readState(tree).phase === 'ready')
    saveState(tree, { phase: 'releasing', work: await workInWorktree(plan, history, end) });

  const { phase, work } = readState(tree);
  const warnings: Warning[] = [];
  if (phase === 'releasing' && isFolder(tree)) {
    const handedOver = fate === 'kept' ? [] : work;
    const keeping = findOnlyCopies(worktree, plan.config, originsInTask(plan, history, { handedOver, end })).then(
      (entries) => keep(worktree, entries),
    );
    warnings.push(...(await keeping.catch((error) => keepAll(worktree, error))));
  }

  saveState(tree, { phase: 'gone', work: fate === 'applied' ? [] : work });
  removeWorktree(worktree, plan.config);
  return warnings;
}

interface FlowRelease {
  config: Config;
  /** All that have run in it. */
  runs: RunRecord[];
  /** The uncommitted files that the flow has elsewhere. */
  handedOver: string[];
  /** Called once nothing in the folder matters any more. */
  onKept(): void;
}

/** The same for a worktree that a flow has made, whose commits are in the user's repository. */
export async function releaseFlowWorktree(worktree: Worktree, { config, runs, handedOver, onKept }: FlowRelease) {
  const byChecks = runs.flatMap(({ id }) => observationsOf(id).checkChanges);
  const warnings = await findOnlyCopies(worktree, config, {
    runs,
    byChecks: writtenByChecks(byChecks.map((change) => ({ ...change, isOwn: false }))),
    byWorkers: new Set(runs.flatMap(({ id }) => pathsOf(readProofFile(runPath(id), 'outside-patch') ?? []))),
    isElsewhere: (file, state) => state?.committed === true || handedOver.includes(file),
    hasRepository: true,
  })
    .then((entries) => keep(worktree, entries))
    .catch((error) => keepAll(worktree, error));

  onKept();
  removeWorktree(worktree, config);
  return warnings;
}

/** For the worktree of a combined check, which holds nobody's work. */
export function discardWorktree(plan: RunPlan): void {
  saveState(plan.tree, { phase: 'gone' });
  removeWorktree(openWorktree(plan), plan.config);
  removeTree(recordPath(plan.tree));
}

function removeWorktree(worktree: Worktree, config: Config): void {
  worktree.recycle(config.maxSpareMegabytes * 1024 * 1024);
  for (const file of WorkerEdits.load().files) if (isWithin(worktree.tree, file)) removeEdit(file);
}

function openWorktree(plan: RunPlan): Worktree {
  const spec = worktreeOfPlan(plan);
  if (spec === null) throw new Error(`Run ${plan.runId} has no worktree.`);
  return openCheckout(spec);
}

/** What is known of where a worktree's files came from. Paths are from its workspace. */
interface FileOrigins {
  runs: RunRecord[];
  byChecks: ReturnType<typeof writtenByChecks>;
  /** The ignored files that workers wrote. */
  byWorkers: Set<string>;
  isElsewhere(file: string, state: FileState | undefined): boolean;
  /** False if it was never made to the end. */
  hasRepository: boolean;
}

function originsInTask(
  { workspace }: RunPlan,
  history: TaskHistory,
  { handedOver, end }: { handedOver: Change[]; end: number | undefined },
): FileOrigins {
  const elsewhere = new Set(pathsOf(handedOver));
  return {
    runs: history.runs.filter(({ sequence }) => end === undefined || sequence < end),
    byChecks: writtenByChecks(earlierWorkOf(history, workspace, end).timeline),
    byWorkers: new Set(pathsOf(earlierProofOf(history, workspace, end).outsidePatch)),
    isElsewhere: (file) => elsewhere.has(file),
    hasRepository: worktreeStartOf(history, workspace, end) !== undefined,
  };
}

/** The files, and the git folders, that exist nowhere else. Paths are from the worktree's root. */
async function findOnlyCopies(worktree: Worktree, config: Config, origins: FileOrigins): Promise<string[]> {
  const { tree, repository } = worktree;
  const { runs, byChecks, byWorkers, isElsewhere } = origins;
  const prefix = relativePath(tree, worktree.root);
  const inWorkspace = (file: string) => path.posix.relative(prefix, file);
  const now = await takeTreeSnapshot(tree, prefix, config.ignore);

  const own = now.files.keys().filter((file) => !now.files.get(file)?.ignored && !file.startsWith(`${GIT_HOOKS}/`));
  const edits = own.filter((file) => !byChecks(inWorkspace(file), now.files.get(file) ?? null));

  // What is ignored and was written during a run is the setup's or a check's, unless the worker is known to have written it.
  const ignored = [...listIgnoredFiles(now, () => false)]
    .filter(
      ([file, { kind }]) =>
        kind === 'other' && (byWorkers.has(inWorkspace(file)) || !isFromRun(`${tree}/${file}`, runs)),
    )
    .map(([file]) => file);
  const few = [...groupBy(ignored, (file) => file.split('/')[0]).values()].filter(
    ({ length }) => length <= MOST_FILES_KEPT,
  );

  const files = [...edits, ...few.flat()].filter(
    (file) =>
      !isElsewhere(inWorkspace(file), now.files.get(file)) &&
      !worktree.isAsCopied(file) &&
      contentOf(tree, file) !== contentOf(repository, file),
  );
  const nested = now.repositories.filter(({ folder }) => folder !== '').map(({ folder }) => `${folder}/.git`);
  const hasHistory = origins.hasRepository && (await hasOwnCommits(now, repository));
  return unique([...files, ...nested, ...(hasHistory ? ['.git'] : [])]);
}

function isFromRun(file: string, runs: RunRecord[]): boolean {
  const writtenAt = lstatIfPresent(file)?.ctimeMs ?? 0;
  return runs.some(
    ({ startedAt, finishedAt }) =>
      Date.parse(startedAt ?? '') <= writtenAt && writtenAt <= Date.parse(finishedAt ?? ''),
  );
}

async function hasOwnCommits(now: Snapshot, repository: string): Promise<boolean> {
  const { head = null, gitState } = ownRepository(now) ?? {};
  const tips = unique(
    [head ?? [], (gitState?.branches ?? []).map(([, commit]) => commit), gitState?.stashes ?? []].flat(),
  );
  return (await resolveNames(repository, tips)).length < tips.length;
}

function keep({ tree }: Worktree, entries: string[]): Warning[] {
  if (entries.length === 0) return [];

  const folder = moveOut(
    { checkout: { root: tree }, owner: { id: path.basename(tree) }, keptFolder: homePath('kept') },
    entries,
  );
  return [{ code: 'FILES_KEPT', message: `Only the worktree had ${listSome(entries)}. That is kept in ${folder}` }];
}

function keepAll({ tree }: Worktree, error: unknown): Warning[] {
  const message = `The worktree could not be read (${messageOf(error)}), so all of it is kept in ${keepWholeFolder({ root: tree })}`;
  return [{ code: 'WORKTREE_KEPT', message }];
}
