import path from 'node:path';
import { pathMatcher } from '../../contract/scope.ts';
import { relativePath } from '../../system/paths.ts';
import { isLeadFile } from '../lead-files.ts';
import { gitFoldersOf, type Location, locate } from '../locate.ts';
import { namesIn, onDisk } from '../names.ts';
import { objectIdOf, textOf } from '../repository.ts';
import { captureFile } from './capture.ts';
import { isBelowAny } from './compare.ts';
import { readOuterRules } from './ignore-rules.ts';
import { latestSnapshotOf, saveSnapshot } from './manifests.ts';
import { type RepositoryView, viewRepository } from './repositories.ts';
import {
  absolutePathIn,
  type FileState,
  HOOKS,
  type Lens,
  ownRepository,
  repositoryOf,
  type Snapshot,
} from './snapshot.ts';
import { type FoundFile, isRecordable, lstatIfPresent, unlessGone, type WalkPlan, walk } from './walk.ts';

/** Looks at a workspace afresh, by the ignore rules that it has now. `pinned` files are watched even in an ignored folder. */
export async function takeSnapshot(workspace: string, unwatched: string[], pinned: string[] = []): Promise<Snapshot> {
  const location = locate(workspace);
  const way = relativePath(location.tree, workspace);

  return record(location, {
    workspace,
    prefix: way === '' ? '' : `${way}/`,
    hooksFolder: location.git && path.join(location.git.commonDir, 'hooks'),
    unwatched,
    pinned,
    outerRules: await readOuterRules(workspace, location),
    ruleText: (file, exists) => currentRuleText(workspace, file, exists),
    staysSkipped: () => false,
    isRepository: () => true,
  });
}

/**
 * Looks again through the lens of an earlier snapshot, so that nobody can hide a change by editing the ignore rules.
 * Only the rule files that `mayChange` allows are read anew, and they never hide a file that was watched before.
 */
export function retakeSnapshot(
  earlier: Snapshot,
  mayChange: (ruleFile: string) => boolean = () => false,
): Promise<Snapshot> {
  const { workspace, prefix, hooksFolder, lens } = earlier;
  const frozenRules = new Map(lens.ruleFiles);
  const skipped = new Set(lens.skippedFolders);

  return record(locate(workspace), {
    workspace,
    prefix,
    hooksFolder,
    earlier,
    unwatched: lens.unwatched,
    pinned: [...earlier.files.keys(), ...lens.pinnedFiles],
    outerRules: lens.outerRules,
    ruleText: (file, exists) =>
      (exists || frozenRules.has(file)) && mayChange(file)
        ? currentRuleText(workspace, file, exists)
        : frozenRules.get(file),
    staysSkipped: (folder) => skipped.has(folder),
    isRepository: (folder) => earlier.repositories.some((repository) => repository.folder === folder),
  });
}

interface SnapshotPlan extends Omit<WalkPlan, 'isUnwatched'> {
  hooksFolder: string | null;
  unwatched: string[];
  pinned: string[];
  earlier?: Snapshot;
}

async function record(location: Location, plan: SnapshotPlan): Promise<Snapshot> {
  const { workspace, prefix, hooksFolder, outerRules, unwatched, earlier } = plan;
  const startedAt = Date.now();
  const isListed = pathMatcher(unwatched);
  const isUnwatched = (file: string) => isListed(file) || isLeadFile(file);

  const { found, ruleFiles, skippedFolders, nestedRepositories } = walk({ ...plan, isUnwatched });
  const views = await viewRepositories(location, plan, nestedRepositories);
  const pinnedFiles = pinnedIn(new Set(skippedFolders), views, plan).filter((file) => !isUnwatched(file));
  const extraFiles = [...pinnedFiles, ...hookFiles(hooksFolder)].flatMap((file) => lookUp(plan, file));

  const cache = (earlier ?? latestSnapshotOf(workspace))?.files;
  const files = new Map<string, FileState>();
  for (const file of [...found, ...extraFiles]) {
    const view = repositoryOf(views, file.path);
    const committed = view?.committed.get(file.path)?.[0];

    const state = captureFile({
      file: absolutePathIn(plan, file.path),
      stats: file.stats,
      ignored: isIgnoredFile(file, view, plan),
      cached: cache?.get(file.path),
      committedBlob: committed && objectIdOf(committed),
      startedAt,
    });
    files.set(file.path, state);
  }

  const lens: Lens = { outerRules, ruleFiles, unwatched, skippedFolders, pinnedFiles };
  return saveSnapshot({ workspace, prefix, hooksFolder, files, repositories: views.map((view) => view.state), lens });
}

async function viewRepositories(location: Location, plan: SnapshotPlan, nested: string[]): Promise<RepositoryView[]> {
  const { workspace, earlier } = plan;
  const views: RepositoryView[] = [];
  // A first snapshot must know what is tracked. A later one must be taken even if the worker has wrecked the repository.
  const orNothing = (viewing: Promise<RepositoryView>) =>
    viewing.then(
      (view) => [view],
      () => [],
    );

  if (location.git !== null) {
    if (earlier === undefined) views.push(await viewRepository(workspace, '', location.git));
    else if (ownRepository(earlier)) views.push(...(await orNothing(viewRepository(workspace, '', location.git))));
  }
  for (const folder of nested) {
    const git = gitFoldersOf(path.join(workspace, folder));
    if (git !== null) views.push(...(await orNothing(viewRepository(workspace, folder, git))));
  }
  return views;
}

function pinnedIn(skipped: Set<string>, views: RepositoryView[], { pinned, earlier }: SnapshotPlan): string[] {
  if (skipped.size === 0) return [];

  const tracked = earlier === undefined ? views.flatMap((view) => [...view.tracked.keys()]) : [];
  return [...new Set([...pinned, ...tracked].filter((file) => isBelowAny(skipped, file)))];
}

function isIgnoredFile(
  { path: file, rules }: FoundFile,
  view: RepositoryView | undefined,
  plan: SnapshotPlan,
): boolean {
  const known = plan.earlier?.files.get(file);
  if (known !== undefined) return known.ignored === true;
  return rules !== null && !view?.tracked.has(file) && rules.ignores(plan.prefix + file);
}

function hookFiles(hooksFolder: string | null): string[] {
  const names = hooksFolder === null ? [] : (unlessGone(() => namesIn(hooksFolder)) ?? []);
  return names.filter((name) => !name.endsWith('.sample')).map((name) => `${HOOKS}/${name}`);
}

function lookUp(plan: SnapshotPlan, file: string): FoundFile[] {
  const stats = lstatIfPresent(absolutePathIn(plan, file));
  return isRecordable(stats) ? [{ path: file, stats, rules: null }] : [];
}

function currentRuleText(workspace: string, file: string, exists: boolean): string | undefined {
  return exists ? unlessGone(() => textOf(onDisk(path.join(workspace, file)))) : undefined;
}
