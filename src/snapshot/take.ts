import path from 'node:path';
import { WorkerEdits } from '../config/worker-edits.ts';
import { pathMatcher } from '../contract/scope.ts';
import { type Location, locate } from '../git/locate.ts';
import { refuseDamagedRepository } from '../git/repository.ts';
import { readFolder, toFsPath } from '../system/file-names.ts';
import { readTextOrEmpty } from '../system/files.ts';
import { relativePath } from '../system/paths.ts';
import { captureFile, isUntouched } from './capture.ts';
import { LayeredMap } from './layered-map.ts';
import { latestSnapshotOf, saveSnapshot } from './manifests.ts';
import { readOuterRules, rulesThatCount } from './outer-rules.ts';
import {
  pinnedFilesIn,
  type RepositoryView,
  readHeadAndSettings,
  type SnapshotRequest,
  viewNestedRepositories,
  viewOwnRepository,
} from './repositories.ts';
import { absolutePathIn, type FileState, GIT_HOOKS, pathsOf, repositoryOf, type Snapshot } from './snapshot.ts';
import { isLeadFile } from './special-files.ts';
import { type FoundFile, foundFile, isRecordable, lstatIfPresent, unlessGone, type WalkPlan, walk } from './walk.ts';

/**
 * Records a workspace, by the ignore rules that count now. `pinned` files are recorded even in an ignored
 * folder, and `neverIgnored` ones are also judged as if no rule matched them.
 */
export async function takeSnapshot(
  workspace: string,
  unwatched: string[],
  pinned: string[] = [],
  neverIgnored: string[] = [],
): Promise<Snapshot> {
  const edits = WorkerEdits.load();
  const location = locate(workspace);
  const inTree = relativePath(location.tree, workspace);
  if (location.git === null) await refuseDamagedRepository(workspace);

  return record(location, {
    workspace,
    prefix: inTree && `${inTree}/`,
    hooksFolder: location.git && path.join(location.git.commonDir, 'hooks'),
    unwatched,
    pinned: [...pinned, ...neverIgnored],
    neverIgnored: new Set(neverIgnored),
    outerRules: readOuterRules(workspace, location, edits),
    ruleText: ruleReader(workspace, edits),
    isRepository: () => true,
  });
}

/** Records a whole work tree. `unwatched` is from the workspace, which is the tree's folder `prefix`. */
export function takeTreeSnapshot(tree: string, prefix: string, unwatched: string[]): Promise<Snapshot> {
  return takeSnapshot(
    tree,
    unwatched.map((pattern) => path.posix.join(prefix, pattern)),
  );
}

/**
 * Records the paths that an earlier snapshot covered, so that nobody can hide a change by editing the ignore rules.
 * Only the rule files that `mayChange` allows are read anew, and they never hide a file that was watched before.
 */
export function retakeSnapshot(
  earlier: Snapshot,
  mayChange: (ruleFile: string) => boolean = () => false,
  { mayBeBroken = false, skipsLongPaths }: Pick<SnapshotPlan, 'mayBeBroken' | 'skipsLongPaths'> = {},
): Promise<Snapshot> {
  const { workspace, prefix, hooksFolder, lens } = earlier;
  const frozenRules = new Map(lens.ruleFiles);
  const skipped = new Set(lens.skippedFolders);
  const currentRuleText = ruleReader(workspace, WorkerEdits.load());

  return record(locate(workspace), {
    workspace,
    prefix,
    hooksFolder,
    earlier,
    skipsLongPaths,
    mayBeBroken,
    unwatched: lens.unwatched,
    pinned: [],
    outerRules: lens.outerRules,
    ruleText: (file, exists) =>
      (exists || frozenRules.has(file)) && mayChange(file) ? currentRuleText(file, exists) : frozenRules.get(file),
    staysSkipped: (folder) => skipped.has(folder),
    isRepository: (folder) => earlier.repositories.some((repository) => repository.folder === folder),
  });
}

interface SnapshotPlan extends Omit<WalkPlan, 'isUnwatched' | 'outerRules'>, SnapshotRequest {
  prefix: string;
  outerRules: string[] | Promise<string[]>;
  hooksFolder: string | null;
  neverIgnored?: ReadonlySet<string>;
}

async function record(location: Location, plan: SnapshotPlan): Promise<Snapshot> {
  const { workspace, prefix, hooksFolder, unwatched, earlier } = plan;
  const startedAt = Date.now();
  const isUnwatched = pathMatcher(unwatched);

  // Git runs during the walk.
  const reading = location.git && readHeadAndSettings(workspace, location.git);
  // A failure is handled where this is awaited, and must not end the process before.
  reading?.catch(() => {});
  const previous = earlier ?? latestSnapshotOf(workspace);
  const outerRules = await plan.outerRules;
  const { found, ruleFiles, skippedFolders, nestedRepositories } = walk({ ...plan, outerRules, isUnwatched });

  const views = [
    ...(await viewOwnRepository(plan, reading, previous)),
    ...(await viewNestedRepositories(workspace, nestedRepositories)),
  ];
  const isWatched = (file: string) => !isUnwatched(file) && !isLeadFile(file);
  const pinnedFiles = pinnedFilesIn(skippedFolders, views, plan, previous).filter(isWatched);
  const extraFiles = [...pinnedFiles, ...hookFiles(hooksFolder)].flatMap((file) => lookUp(plan, file));

  const absolutePath = (file: string) => absolutePathIn(plan, file);
  const stateOf = (file: FoundFile, cached: FileState | undefined): FileState => {
    const view = repositoryOf(views, file.path);
    // The usual case: the file is as it was committed, and neither HEAD nor the index has changed.
    if (view?.isCached && cached?.committed && !cached.ignored && isUntouched(file, cached)) return cached;

    const ignored = earlier && cached ? cached.ignored === true : isIgnoredFile(file, view, plan);
    const committedBlob = view?.committedBlob(file.path);
    return captureFile({ found: file, absolutePath, ignored, cached, committedBlob, startedAt });
  };
  const { files, changed } = filesAfter(previous?.files, found.concat(extraFiles), stateOf);

  const lens = { outerRules, ruleFiles, unwatched, skippedFolders, pinnedFiles };
  const repositories = views.map((view) => view.stateWith(files, changed));
  return saveSnapshot({ workspace, prefix, hooksFolder, files, repositories, lens }, previous, changed);
}

/** The states of the files that were found, and the paths at which they differ from the earlier ones. */
function filesAfter(
  earlier: Snapshot['files'] = new LayeredMap(),
  found: FoundFile[],
  stateOf: (file: FoundFile, cached: FileState | undefined) => FileState,
): { files: Snapshot['files']; changed: string[] } {
  const changes = new Map<string, FileState | undefined>();
  let kept = 0;

  for (const file of found) {
    const cached = earlier.get(file.path);
    const state = stateOf(file, cached);
    if (cached !== undefined) kept += 1;
    if (state !== cached) changes.set(file.path, state);
  }
  if (kept !== earlier.size) {
    const present = new Set(pathsOf(found));
    for (const file of earlier.keys()) if (!present.has(file)) changes.set(file, undefined);
  }
  return { files: earlier.with(changes), changed: [...changes.keys()] };
}

function isIgnoredFile({ path: file, rules }: FoundFile, view: RepositoryView | undefined, plan: SnapshotPlan) {
  return rules !== null && !plan.neverIgnored?.has(file) && !view?.isTracked(file) && rules.ignores(plan.prefix + file);
}

function hookFiles(hooksFolder: string | null): string[] {
  const names = hooksFolder === null ? [] : (unlessGone(() => readFolder(hooksFolder)) ?? []);
  return names.filter((name) => !name.endsWith('.sample')).map((name) => `${GIT_HOOKS}/${name}`);
}

function lookUp(plan: SnapshotPlan, file: string): FoundFile[] {
  const stats = lstatIfPresent(absolutePathIn(plan, file));
  return isRecordable(stats) ? [foundFile(file, stats, null)] : [];
}

function ruleReader(workspace: string, edits: WorkerEdits): (file: string, exists: boolean) => string | undefined {
  const edited = new Set(edits.files.map((file) => relativePath(workspace, file)));

  return (file, exists) => {
    if (edited.has(file)) return rulesThatCount(path.join(workspace, file), edits);
    return exists ? unlessGone(() => readTextOrEmpty(toFsPath(path.join(workspace, file)))) : undefined;
  };
}
