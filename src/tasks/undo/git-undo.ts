import path from 'node:path';
import { GIT_OPERATIONS, howToEnd } from '../../git/operation.ts';
import { resolveNames } from '../../snapshot/git-state.ts';
import { hasObject, readObject } from '../../snapshot/objects.ts';
import { type GitStateChange, type RestorableState, restorableStateOf } from '../../snapshot/restore-git-state.ts';
import type { IndexChange } from '../../snapshot/restore-index.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { refusal, type Warning } from '../../system/errors.ts';
import { isInHome } from '../../system/home.ts';
import { describeChange, whatRemains } from './git-messages.ts';
import { type GitStates, gitStateAfterUndo, hasOperationChangedSince } from './git-plan.ts';
import type { UndoPlan } from './plan.ts';

const LARGEST_CONFIG_BYTES = 1024 * 1024;

/** Lines of git's configuration that say how the repository is stored. With older ones, git could not read it. */
const STORAGE_SETTING = /^\s*(refstorage|objectformat|partialclone)\b.*/gim;

/** What an undo puts back in each repository, given the files and index entries that it is about to restore. */
export async function planGitUndo(intended: UndoPlan, now: Snapshot, due: { hasFiles: boolean; index: IndexChange[] }) {
  const changes: GitStateChange[] = [];
  const descriptions: string[] = [];
  const warnings: Warning[] = [];

  for (const { before: left, after: recorded } of intended.repositories) {
    const { folder } = left;
    const current = restorableStateOf(now.repositories.find((repository) => repository.folder === folder));
    if (current === undefined) continue;

    const original = await withoutWhatIsGone(recorded, left, path.join(now.workspace, folder));
    const states = { original, left, now: current };
    const limits = {
      onlyPaths: intended.onlyPaths && new Set(intended.onlyPaths.map((file) => path.posix.relative(folder, file))),
      isWholeTree: folder !== '' || now.prefix === '',
      sparesShared: isInHome(now.workspace),
    };
    const change = { before: current, after: gitStateAfterUndo(states, limits) };
    const phrases = describeChange(change);

    const hasIndexChanges = due.index.some((entry) => entry.folder === folder);
    if (hasIndexChanges || phrases.length > 0 || (folder === '' && due.hasFiles))
      refuseIfOperationChanged(states, hasIndexChanges);

    if (phrases.length > 0) changes.push(change);
    descriptions.push(...phrases);
    warnings.push(...whatRemains({ original: recorded, left, now: change.after }, limits));
  }
  return { changes, descriptions, warnings };
}

function refuseIfOperationChanged(states: GitStates, hasIndexChanges: boolean): void {
  if (!hasOperationChangedSince(states)) return;

  const { original, left, now } = states;
  const where = now.folder === '' ? '' : ` in ${now.folder}`;
  if (now.operation !== null) {
    throw refusal(
      'GIT_OPERATION_UNDER_WAY',
      `Since the run, ${GIT_OPERATIONS[now.operation].name} has begun or gone on${where}, and an undo would become part of it. Nothing was changed.`,
      `${howToEnd(now.operation)}. Then repeat the undo.`,
    );
  }
  if (hasIndexChanges && original.operation !== null && left.operation !== null) {
    throw refusal(
      'UNDO_CONFLICT',
      `The run worked during ${GIT_OPERATIONS[original.operation].name}${where} that has since ended, so the index cannot go back. Nothing was changed.`,
      'Take the work back with git, as by `git revert`. `agentctl diff` shows what the run changed.',
    );
  }
}

/** Git prunes the commits that nothing refers to. A setting that cannot come back is taken to have been as it was left. */
async function withoutWhatIsGone(state: RestorableState, left: RestorableState, cwd: string): Promise<RestorableState> {
  const objects = [...state.stashes, ...state.operationRefs.map(([, object]) => object)];
  const present = new Map(await resolveNames(cwd, objects));
  const asLeft = new Map(left.settingFiles);

  return {
    ...state,
    stashes: state.stashes.filter((commit) => present.has(commit)),
    operationRefs: state.operationRefs.filter(([, object]) => present.has(object)),
    settingFiles: state.settingFiles.map(([name, file]) => {
      const canRestore = hasObject(file) && (name !== 'config' || storageOf(state) === storageOf(left));
      return [name, canRestore ? file : (asLeft.get(name) ?? file)];
    }),
  };
}

function storageOf({ settingFiles }: RestorableState): string {
  const config = readObject(new Map(settingFiles).get('config') ?? null, LARGEST_CONFIG_BYTES);
  return String(config?.toString().match(STORAGE_SETTING));
}
