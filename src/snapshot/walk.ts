import fs from 'node:fs';
import type { Ignore } from 'ignore';
import { hasErrorCode } from '../system/errors.ts';
import { readFolder, toFsPath } from '../system/file-names.ts';
import { isTemporaryPath } from '../system/files.ts';
import { createRules, RULE_FILE, rootedPatterns } from './ignore-rules.ts';
import { CACHE_FILES, CACHE_FOLDERS, isLeadFile, LEAD_FOLDER } from './special-files.ts';

const UNLESS_MISSING = { throwIfNoEntry: false } as const;

/** With only `workspace`, it lists every file but those in caches. */
export interface WalkPlan {
  workspace: string;
  /** See `Snapshot`. */
  prefix?: string;
  outerRules?: string[];
  /** The text to apply for the rule file at this path, whether or not one is there now. */
  ruleText?(path: string, exists: boolean): string | undefined;
  isUnwatched?(path: string): boolean;
  staysSkipped?(folder: string): boolean;
  isRepository?(folder: string): boolean;
  /** Leaves out what is too deep for the system to name. By default that is an error, since it cannot be judged. */
  skipsLongPaths?: boolean | undefined;
}

/** Only what is needed of its `fs.Stats`: keeping those, with four dates each, slows garbage collection. */
export interface FoundFile extends Pick<fs.Stats, 'mode' | 'size' | 'mtimeMs' | 'ctimeMs' | 'ino'> {
  path: string;
  /** The ignore rules in force there. They are slow to apply, and only untracked files need them. */
  rules: Ignore | null;
}

interface WalkResult {
  found: FoundFile[];
  ruleFiles: [string, string][];
  skippedFolders: string[];
  nestedRepositories: string[];
}

/** Lists a workspace's files and links. Synchronous, which is several times faster. Links are never followed. */
export function walk(plan: WalkPlan): WalkResult {
  const { workspace, prefix = '', outerRules = [] } = plan;
  const result: WalkResult = { found: [], ruleFiles: [], skippedFolders: [], nestedRepositories: [] };

  const rulesIn = (folder: string, names: string[], inherited: Ignore): Ignore => {
    const isNested = folder !== '' && names.includes('.git') && plan.isRepository?.(folder.slice(0, -1));
    if (isNested) result.nestedRepositories.push(folder.slice(0, -1));

    const outer = isNested ? createRules([]) : inherited;
    const text = plan.ruleText?.(folder + RULE_FILE, names.includes(RULE_FILE));
    if (text === undefined) return outer;

    result.ruleFiles.push([folder + RULE_FILE, text]);
    return createRules(rootedPatterns(prefix + folder, text), outer);
  };

  const tryRead = <Value>(read: () => Value): Value | undefined => {
    try {
      return unlessGone(read);
    } catch (error) {
      if (plan.skipsLongPaths && hasErrorCode(error, 'ENAMETOOLONG')) return undefined;
      throw error;
    }
  };

  const visit = (folder: string, inherited: Ignore): void => {
    const names = tryRead(() => readFolder(`${workspace}/${folder}`)) ?? [];
    const rules = rulesIn(folder, names, inherited);
    const isLeadFolder = folder.endsWith(`${LEAD_FOLDER}/`);

    for (const name of names) {
      const path = folder + name;
      if (name === '.git' || plan.isUnwatched?.(path) || (isLeadFolder && isLeadFile(path))) continue;

      const stats = tryRead(() => fs.lstatSync(toFsPath(`${workspace}/${path}`), UNLESS_MISSING));
      if (stats?.isDirectory()) {
        const isSkipped = CACHE_FOLDERS.has(name) || plan.staysSkipped?.(path) || rules.ignores(`${prefix}${path}/`);
        if (isSkipped) result.skippedFolders.push(path);
        else visit(`${path}/`, rules);
      } else if (isRecordable(stats) && !CACHE_FILES.has(name) && !(name[0] === '.' && isTemporaryPath(name))) {
        result.found.push(foundFile(path, stats, rules));
      }
    }
  };

  visit('', createRules(outerRules));
  return result;
}

export function foundFile(path: string, stats: fs.Stats, rules: Ignore | null): FoundFile {
  const { mode, size, mtimeMs, ctimeMs, ino } = stats;
  return { path, mode, size, mtimeMs, ctimeMs, ino, rules };
}

/** Sockets, pipes and devices have no content to compare. */
export function isRecordable(stats: fs.Stats | undefined): stats is fs.Stats {
  return stats !== undefined && (stats.isFile() || stats.isSymbolicLink());
}

export function lstatIfPresent(file: string): fs.Stats | undefined {
  return unlessGone(() => fs.lstatSync(toFsPath(file), UNLESS_MISSING));
}

/** Undefined for a file that cannot be reached: the tree may change while it is read, or belong to another user. */
export function unlessGone<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (hasErrorCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP', 'EBUSY')) return undefined;
    throw error;
  }
}
