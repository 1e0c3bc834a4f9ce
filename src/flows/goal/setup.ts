import { checksIn, discoverNearest, type ProjectChecks } from '../../checks/discover.ts';
import { installedDefaultWorker, installedWorkers } from '../../config/choose-worker.ts';
import { CONFIG_FILE } from '../../config/config.ts';
import { type LoadedConfig, loadConfig } from '../../config/load.ts';
import { refuseFlawedChecks } from '../../contract/command-flaws.ts';
import { configFoldersOf, locate } from '../../git/locate.ts';
import { usageError } from '../../system/errors.ts';
import { displayPath, realPath, relativePath } from '../../system/paths.ts';
import { originOf } from '../../system/worktree-folders.ts';

/* What a goal takes from its project, in place of a contract that a person wrote. */

export interface GoalPlace extends LoadedConfig {
  /** The root of the user's working tree, also for a command that is typed in a task's worktree. */
  workspace: string;
  /** From there to the folder in which the command was typed: `.` for the root. */
  folder: string;
}

export function placeOf(typedIn: string): GoalPlace {
  const here = originOf(realPath(typedIn));
  const { tree } = locate(here);
  return { ...loadConfig(configFoldersOf(tree)), workspace: tree, folder: relativePath(tree, here) || '.' };
}

/** Those that are given, else those of the configuration, else those of the nearest build file. There may be none. */
export function checksFor({ workspace, folder, config }: GoalPlace, verify: string[] = []): ProjectChecks {
  if (verify.some((command) => command.trim() === ''))
    throw usageError('USAGE', 'A check is empty.', 'Give --verify a command.');
  refuseFlawedChecks(verify);

  if (verify.length > 0) return { source: '--verify', checks: checksIn(folder, verify) };
  if (config.verify.length > 0) return { source: 'the configuration', checks: checksIn('.', config.verify) };
  return discoverNearest(workspace, folder);
}

export function noChecks({ workspace }: GoalPlace) {
  const message = `No checks were found in ${displayPath(workspace)}, so nothing could show that the work is right.`;
  const hint = `Name them, as in --verify "npm test", or list them under "verify" in ${CONFIG_FILE}.`;
  return usageError('NO_CHECKS', message, hint);
}

export interface GoalPreview extends ProjectChecks {
  /** Null if none is configured or installed. */
  worker: string | null;
  /** Those that can be started. */
  workers: string[];
}

/** What a goal in this folder would run with. Starts nothing. */
export function previewGoal(folder: string): GoalPreview {
  const place = placeOf(folder);
  return {
    ...checksFor(place),
    worker: installedDefaultWorker(place, place.workspace),
    workers: installedWorkers(place.config, place.workspace),
  };
}
